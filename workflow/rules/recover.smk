rule recover:
    output:
        "results/recovery/{name}/{key}/{span}.json",
    log:
        "logs/recovery/{name}/{key}/{span}.log",
    conda:
        recovery_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" recover {log:q} {output:q}'
