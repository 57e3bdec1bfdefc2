import threading

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)
STUDY_NAMES = sorted(path.stem for path in ROOT.glob("workflow/rules/*.smk"))


include: "workflow/setup.smk"


for name in STUDY_NAMES:

    include: f"workflow/rules/{name}.smk"


for name in config["own_studies"]:
    add_study(name, takes=[], **own_study(name, config))


for name, asked in STUDIES.items():

    module:
        name: name
        snakefile:
            "workflow/study.smk"
        config:
            {"asked": asked}

    prefix = f"{name}_"

    use rule * from name as prefix*

    rule:
        name:
            name
        input:
            asked.new_receipts,
            getattr(rules, f"{name}_summary").output,
        localrule: True

    rule:
        name:
            f"show_{name}"
        input:
            getattr(rules, name).input,
            headline=asked.study.folder / f"summary/{asked.study.tables[0]}.md",
        log:
            asked.study.folder / "logs/show.log",
        localrule: True
        conda:
            asked.environment
        shell:
            "tee {log:q} < {input.headline:q}"


rule all:
    default_target: True
    input:
        rules.ranking.input,


onstart:
    for asked in STUDIES.values():
        asked.start()


onsuccess:
    # Snakemake's scheduler leaves timers behind, and its process would wait a second for them.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
