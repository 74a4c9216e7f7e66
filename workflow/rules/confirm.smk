# Nothing depends on these two rules, so no plain run can reach the holdout.


rule predict_holdout:
    """Predict the sealed rows without their labels. A model that crashes here has spent nothing."""
    input:
        tables=tables,
        code=job_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        selection=rules.select.output.selection,
        evidence=evidence,
    output:
        predictions=study.folder / "holdout" / "{key}" / "{env}.json",
    log:
        study.logs / "predict_holdout" / "{key}" / "{env}.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    shell:
        'python "$UNFOOLED_LIBRARY" predict_holdout --env {wildcards.env} '
        "--output {output.predictions:q} --log {log:q}"


rule confirm:
    """The one look: record the opening, score the sealed rows, and rewrite the reports."""
    input:
        tables=tables,
        audit=rules.audit.output,
        predictions=unless_ledger_fault(study.claims[0].holdout_jobs()),
    log:
        study.logs / "confirm.log",
    retries: 0
    localrule: True
    conda:
        ENV
    threads: 1
    shell:
        'python "$UNFOOLED_LIBRARY" confirm --log {log:q}'
