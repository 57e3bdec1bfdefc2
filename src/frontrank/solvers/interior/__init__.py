"""An interior-point method for quadratic programs over Afriat inequalities.

A `program` has a working set of `inequalities`, and steps as `mehrotra` does. In Newton's system,
`elimination` removes each unit's slopes; `ordering` and `sparse_cholesky` take the rest.
"""
