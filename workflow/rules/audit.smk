rule select:
    input:
        evidence=all_evidence,
    output:
        study.selection,
    log:
        study.logs / "select.log",
    conda:
        ENV
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" select {log:q} {output:q}'


rule export_model:
    input:
        data=rules.split.output,
        selection=rules.select.output,
    output:
        study.selection.parent / "exports" / "{env}.json",
    log:
        study.logs / "export_model" / "{env}.log",
    conda:
        named_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" export_model {log:q} {output:q}'


# The ledger is an input here and nobody's output, so that no Snakemake option can delete it.
rule audit:
    input:
        ledger=LEDGER,
        evidence=unless_ledger_fault([study.selection, *study.exports, *study.evidence()]),
    output:
        stamp=study.stamp,
        html=reported(reports.HTML, "The report"),
        json=reported(reports.JSON, "The report, as data"),
        performance=reported(reports.PERFORMANCE, "Scores"),
        predictions=study.reports / reports.PREDICTIONS,
        methods=reported(reports.METHODS, "Methods, for a paper"),
        figures=report(
            directory(study.reports / reports.FIGURES),
            patterns=["{figure}.svg"],
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        study.logs / "audit.log",
    localrule: True
    conda:
        ENV
    shell:
        'python "$UNFOOLED_LIBRARY" audit {log:q} {output.stamp:q}'


rule gate:
    input:
        audit=rules.audit.output,
    log:
        study.logs / "gate.log",
    retries: 0
    localrule: True
    conda:
        ENV
    shell:
        'python "$UNFOOLED_LIBRARY" gate {log:q}'
