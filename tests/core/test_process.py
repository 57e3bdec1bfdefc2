import resource

from frontrank.core.process import run_on_roomy_stack


def page_faults_of_calls_at(depth, calls=0):
    if depth:
        return page_faults_of_calls_at(depth - 1, calls)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(calls):
        page_faults_of_calls_at(0)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def test_no_depth_makes_each_call_map_memory():
    faults = []
    run_on_roomy_stack(lambda: faults.extend(page_faults_of_calls_at(n, 200) for n in range(400)))
    assert max(faults) < 100
