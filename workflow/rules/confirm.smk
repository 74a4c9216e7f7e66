# Nothing depends on these two rules, so no plain run can reach the holdout.


rule predict_holdout:
    input:
        data=rules.split.output,
        selection=rules.select.output,
    output:
        study.selection.parent / "holdout" / "{key}" / "{env}.json",
    log:
        study.logs / "predict_holdout" / "{key}" / "{env}.log",
    conda:
        named_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" predict_holdout {log:q} {output:q}'


rule confirm:
    input:
        audit=rules.audit.output,
        predictions=unless_ledger_fault(study.predictions),
    log:
        study.logs / "confirm.log",
    retries: 0
    localrule: True
    conda:
        ENV
    shell:
        'python "$UNFOOLED_LIBRARY" confirm {log:q} {rule}'
