rule recover:
    """Simulate and fit one batch of a recovery's draws."""
    input:
        plan=PLAN,
        code=recovery_code,
    output:
        draws="results/recovery/{recovery}/{key}/{first}-{last}.json",
    log:
        "logs/recovery/{recovery}/{key}/{first}-{last}.log",
    conda:
        recovery_env
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    params:
        name=recovery_name,
    shell:
        'python "$UNFOOLED_LIBRARY" recover --name={params.name:q} --first {wildcards.first} --last {wildcards.last} '
        "--output {output.draws:q} --log {log:q}"
