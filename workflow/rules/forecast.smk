from frontrank.studies.forecast.plan import WEIGHTS, forecast_tasks, needs_weights

add_study(
    "forecast",
    tasks=forecast_tasks(config["forecast"]),
    tables=["table2", "drivers"],
    figures=["table2"],
    needs=[WEIGHTS] * needs_weights(config["forecast"]),
    takes=[],
)


# Where Snakemake runs, since compute nodes may have no network.
rule forecast_weights:
    output:
        WEIGHTS,
    log:
        f"{config['results']}/forecast/logs/weights.log",
    retries: 0
    localrule: True
    conda:
        STUDIES["forecast"].environment
    shell:
        'PYTHONPATH="$FRONTRANK_PATH" python -P -m frontrank.studies.forecast.weights'
        " {output:q} 2>&1 | tee {log:q}"
