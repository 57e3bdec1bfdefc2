from frontrank.studies.hypotheses.plan import hypotheses_tasks

add_study("hypotheses", tasks=hypotheses_tasks(config), tables=["rejections"], takes=[])
