rule select:
    """Gather all the evidence, judge each candidate, and find the best."""
    input:
        plan=PLAN,
        tables=tables,
        evidence=evidence,
    output:
        selection=study.select().path,
    log:
        study.logs / "select.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" select --output {output.selection:q} --log {log:q}'


rule export_model:
    """Save, explain and stress the candidate that the verdict is about, if it lives in this environment."""
    input:
        code=job_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        selection=rules.select.output.selection,
        evidence=evidence,
    output:
        export=study.folder / "exports" / "{env}.json",
    log:
        study.logs / "export_model" / "{env}.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    shell:
        'python "$UNFOOLED_LIBRARY" export_model --env {wildcards.env} '
        "--output {output.export:q} --log {log:q}"


# The ledger is an input here and nobody's output, so that no Snakemake option can delete it.
rule audit:
    """Judge the evidence against the ledger, and write the reports."""
    input:
        plan=PLAN,
        ledger=LEDGER,
        selection=unless_ledger_fault([study.select()]),
        exports=unless_ledger_fault(study.claims[0].exports()),
        evidence=unless_ledger_fault(study.jobs()),
    output:
        stamp=study.stamp,
        html=reported(files.HTML, "The report"),
        json=reported(files.JSON, "The report, as data"),
        performance=reported(files.PERFORMANCE, "Scores"),
        predictions=study.reports / files.PREDICTIONS,
        methods=reported(files.METHODS, "Methods and Results, for a paper"),
        figures=report(
            directory(study.reports / files.FIGURES),
            patterns=["{figure}.svg"],
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        study.logs / "audit.log",
    localrule: True
    conda:
        ENV
    threads: 1
    shell:
        'python "$UNFOOLED_LIBRARY" audit --output {output.stamp:q} --log {log:q}'


rule gate:
    """For a study's CI: fail unless the verdict is one that the plan allows."""
    input:
        audit=rules.audit.output,
    log:
        study.logs / "gate.log",
    retries: 0
    localrule: True
    conda:
        ENV
    threads: 1
    shell:
        'python "$UNFOOLED_LIBRARY" gate --log {log:q}'
