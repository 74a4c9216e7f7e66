rule screen:
    """Probe a candidate's code for leaks and run its positive controls, before the costly jobs."""
    input:
        plan=PLAN,
        code=job_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        seal=in_data_folder("receipt.json"),
    output:
        screen="results/candidates/{candidate}/{key}/screen.json",
    log:
        "logs/candidates/{candidate}/{key}/screen.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    params:
        name=candidate_name,
    shell:
        'python "$UNFOOLED_LIBRARY" screen --name={params.name:q} --output {output.screen:q} --log {log:q}'


rule replicate:
    """Cross-validate a candidate under some of the seeds."""
    input:
        code=job_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        screen=rules.screen.output.screen,
    output:
        scores="results/candidates/{candidate}/{key}/replicates/{seeds}.json",
    log:
        "logs/candidates/{candidate}/{key}/replicates/{seeds}.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    params:
        name=candidate_name,
        seeds=seeds,
    shell:
        'python "$UNFOOLED_LIBRARY" replicate --name={params.name:q} --seeds {params.seeds} '
        "--output {output.scores:q} --log {log:q}"


rule shuffle:
    """Run a candidate on one batch of shuffled labels. Number 0 is the real labels."""
    input:
        code=job_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        screen=rules.screen.output.screen,
    output:
        null="results/candidates/{candidate}/{key}/shuffles/{first}-{last}.json",
    log:
        "logs/candidates/{candidate}/{key}/shuffles/{first}-{last}.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    params:
        name=candidate_name,
    shell:
        'python "$UNFOOLED_LIBRARY" shuffle --name={params.name:q} --first {wildcards.first} --last {wildcards.last} '
        "--output {output.null:q} --log {log:q}"


rule record_trial:
    """Write a candidate's result to the ledger, without waiting for its shuffles or the others."""
    input:
        split=in_data_folder("split.json"),
        screen=rules.screen.output.screen,
        replicates=replicates,
    output:
        receipt="results/candidates/{candidate}/{key}/receipt-{seeds}.json",
    log:
        "logs/candidates/{candidate}/{key}/receipt-{seeds}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    params:
        name=candidate_name,
    shell:
        'python "$UNFOOLED_LIBRARY" record_trial --name={params.name:q} '
        "--output {output.receipt:q} --log {log:q}"


rule trace:
    """Run a `script` on the exploration rows alone, and name the lines that leak."""
    input:
        plan=PLAN,
        tables=tables,
        code=script_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        seal=in_data_folder("receipt.json"),
    output:
        trace="results/candidates/{candidate}/{key}/trace.json",
    log:
        "logs/candidates/{candidate}/{key}/trace.log",
    conda:
        job_env
    threads: threads
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
        gpu=gpus,
    params:
        name=candidate_name,
    shell:
        'python "$UNFOOLED_LIBRARY" trace --name={params.name:q} --output {output.trace:q} --log {log:q}'
