rule split:
    output:
        split=study.data / "split.json",
        rows=study.data / "exploration.npz",
    log:
        "logs/split.log",
    conda:
        ENV
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" split {log:q} {output.split:q}'


rule record_seal:
    input:
        split=rules.split.output.split,
    output:
        study.data / "receipt.json",
    log:
        "logs/record_seal.log",
    localrule: True
    conda:
        ENV
    shell:
        'python "$UNFOOLED_LIBRARY" record_seal {log:q} {output:q}'
