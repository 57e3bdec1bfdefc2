# The rules of one study. The Snakefile uses them once for each: ranking_block, pca_summary, …

asked = config["asked"]
folder = asked.study.folder


# Parts are no rule's output: Snakemake deletes outputs before a job and after a failed one, and
# finished work must stay. A job leaves a receipt in their place.
rule block:
    input:
        asked.needs,
    output:
        folder / "logs/{run}/{job,[0-9]+}.done",
    log:
        folder / "logs/{run}/{job}.log",
    conda:
        asked.environment
    resources:
        runtime=asked.minutes,
        mem_mb=asked.megabytes,
    params:
        folder=lambda wildcards: folder,
    shell:
        'PYTHONPATH="$FRONTRANK_PATH" python -P -m frontrank.studies'
        " block {params.folder:q} {output:q} 2>&1 | tee {log:q}"


# The receipt of a run in which only the summary is out of date.
rule unchanged:
    output:
        touch(folder / "logs/{run}/none.done"),
    log:
        folder / "logs/{run}/none.log",
    localrule: True


rule summary:
    input:
        asked.receipts,
        asked.own_files,
    output:
        [*map(asked.captioned, asked.study.results)],
        folder / "manifest.json",
    log:
        folder / "logs/summary.log",
    retries: 0
    conda:
        asked.environment
    resources:
        runtime=asked.summary_minutes,
        mem_mb=4000,
    params:
        folder=lambda wildcards: folder,
    shell:
        'PYTHONPATH="$FRONTRANK_PATH" DASK_NUM_WORKERS={threads} python -P -m frontrank.studies'
        " summary {params.folder:q} 2>&1 | tee {log:q}"
