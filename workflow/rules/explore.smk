rule screen:
    input:
        data=rules.split.output,
        seal=rules.record_seal.output,
    output:
        "results/candidates/{name}/{key}/screen.json",
    log:
        "logs/candidates/{name}/{key}/screen.log",
    conda:
        candidate_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" screen {log:q} {output:q}'


rule replicate:
    input:
        data=rules.split.output,
        screen=rules.screen.output,
    output:
        "results/candidates/{name}/{key}/replicates/{seeds}.json",
    log:
        "logs/candidates/{name}/{key}/replicates/{seeds}.log",
    conda:
        candidate_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" replicate {log:q} {output:q}'


rule shuffle:
    input:
        data=rules.split.output,
        screen=rules.screen.output,
    output:
        "results/candidates/{name}/{key}/shuffles/{span}.json",
    log:
        "logs/candidates/{name}/{key}/shuffles/{span}.log",
    conda:
        candidate_env
    resources:
        mem_mb=requests.mem_mb,
        runtime=requests.runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" shuffle {log:q} {output:q}'


rule record_trial:
    input:
        split=rules.split.output.split,
        screen=rules.screen.output,
        replicates=candidate_replicates,
    output:
        "results/candidates/{name}/{key}/receipt-{seeds}.json",
    log:
        "logs/candidates/{name}/{key}/receipt-{seeds}.log",
    localrule: True
    conda:
        ENV
    shell:
        'python "$UNFOOLED_LIBRARY" record_trial {log:q} {output:q}'
