rule screen_effects:
    """Find the effects that can be tested, vet a statistic of the user's, and estimate on the explored rows."""
    input:
        plan=PLAN,
        code=statistic_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        seal=in_data_folder("receipt.json"),
    output:
        screen="results/effects/{key}/screen.json",
    log:
        "logs/effects/{key}/screen.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" screen_effects --output {output.screen:q} --log {log:q}'


rule shuffle_effects:
    """Find the strongest effect in each of one batch of shuffles."""
    input:
        code=statistic_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        screen=rules.screen_effects.output.screen,
    output:
        null="results/effects/{key}/shuffles/{first}-{last}.json",
    log:
        "logs/effects/{key}/shuffles/{first}-{last}.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" shuffle_effects --first {wildcards.first} --last {wildcards.last} '
        "--output {output.null:q} --log {log:q}"


# Only `confirm` depends on this rule.
rule shuffle_sealed:
    """The same for the frozen effects on the sealed rows. It never scores the real labels."""
    input:
        tables=tables,
        code=statistic_code,
        split=in_data_folder("split.json"),
        rows=in_data_folder("exploration.npz"),
        selection=study.select().path,
        evidence=evidence,
    output:
        null=study.folder / "sealed" / "{key}" / "{first}-{last}.json",
    log:
        study.logs / "shuffle_sealed" / "{key}" / "{first}-{last}.log",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=mem_mb,
        runtime=runtime,
    shell:
        'python "$UNFOOLED_LIBRARY" shuffle_sealed --first {wildcards.first} --last {wildcards.last} '
        "--output {output.null:q} --log {log:q}"
