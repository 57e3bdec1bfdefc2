# Point the jobs at this checkout, load the config, and offer `add_study` to rules/*.smk.

import gc
import os
import sys

# Snakemake's own modules hold no garbage, and searching them for it takes a tenth of a short run.
gc.freeze()
sys.path.insert(0, str(ROOT / "src"))

from frontrank.studies.framework.config import default_files, load_config
from frontrank.studies.framework.rules import OF_RANKING, StudyRules, stopping_on_mistakes
from frontrank.studies.framework.slurm import notice_forgotten_jobs
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.task import Task
from frontrank.studies.own.plan import own_study

STUDIES = {}


def add_study(name, needs=(), takes=OF_RANKING, **declared):
    if name in (*STUDIES, "all"):
        sys.exit(f"Error: There is a study or target named {name} already.")
    STUDIES[name] = StudyRules(workflow, Study(name=name, config=config, **declared), needs, takes)


# A conda environment, where one is used, puts its own Python in front of this one.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
os.environ.update(FRONTRANK_ROOT=str(ROOT), NUMBA_NUM_THREADS="1")
# The jobs' PYTHONPATH. Under that name, Snakemake would remove it for a conda environment.
os.environ.update(
    FRONTRANK_PATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))
)
sys.path.append(os.getcwd())  # for users' own modules, as in the jobs
if not os.getenv("NUMBA_CACHE_DIR") and not os.access(ROOT / "src", os.W_OK):
    os.environ.update(NUMBA_CACHE_DIR=os.path.abspath(".snakemake/numba"))  # all nodes share it
notice_forgotten_jobs()

given = workflow.config_settings
with stopping_on_mistakes():
    config.update(load_config(STUDY_NAMES, given.overwrite_config, given.config))
workflow.configfiles += default_files(STUDY_NAMES)
