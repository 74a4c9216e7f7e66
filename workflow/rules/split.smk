rule split:
    """Read the table, settle each row's side of the seal, and scan the exploration rows."""
    input:
        plan=PLAN,
        tables=tables,
        ledger=ancient(LEDGER),
    output:
        split="results/data/{key}/split.json",
        rows="results/data/{key}/exploration.npz",
    log:
        "logs/data/{key}/split.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" split --output {output.split:q} --log {log:q}'


rule record_seal:
    """Write the seal and the decision rule to the ledger. Nothing is fitted before this."""
    input:
        split=rules.split.output.split,
    output:
        receipt="results/data/{key}/receipt.json",
    log:
        "logs/data/{key}/record_seal.log",
    localrule: True
    conda:
        ENV
    threads: 1
    shell:
        'python "$UNFOOLED_LIBRARY" record_seal --output {output.receipt:q} --log {log:q}'
