$schema: https://json-schema.org/draft/2020-12/schema
description: The top level of the config. Each further study adds one key, with a schema of its own.
type: object
additionalProperties: false
properties:
  format_version:
    description: The version of this format, so that later releases can still read a stored config.
    const: 1
  results:
    description: The output folder.
    type: string
    pattern: "^[^{}]+$"
  seed:
    description: With a case's name and a replication's number, it sets that replication's seed.
    type: integer
    minimum: 0
  replications: { type: integer, minimum: 1, maximum: 1000000 }
  replications_per_job:
    description: If given, each job runs so many replications of one scenario and method.
    type: [integer, "null"]
    minimum: 1
  job_minutes:
    description: The work for one job; on a cluster, 12 minutes unless given.
    type: [number, "null"]
    exclusiveMinimum: 0
  time_limit:
    description: The seconds after which a replication is ended and counts as failed.
    type: [number, "null"]
    exclusiveMinimum: 0
    maximum: 1000000
  retry_failures:
    description: Whether replications that failed run again, as after installing what they lacked.
    type: boolean
  dask_scheduler:
    description: The address of a Dask scheduler for the summaries; threads unless given.
    type: [string, "null"]
  methods: { type: array, minItems: 1, uniqueItems: true, items: { type: string } }
  own_methods:
    type: object
    propertyNames: { $ref: "#/$defs/name" }
    additionalProperties:
      type: object
      additionalProperties: false
      minProperties: 1
      properties:
        use: { description: Another method., type: string }
        function: { $ref: "#/$defs/function" }
        command: { type: [string, array], pattern: "\\S", minItems: 1 }
        mean: { $ref: "#/properties/methods" }
        options: { type: object }
        vary: { $ref: "#/$defs/vary" }
        files: { $ref: "#/$defs/files" }
        seconds: { $ref: "#/$defs/seconds" }
        memory_mb: { $ref: "#/$defs/memory_mb" }
  scale:
    description: Whether the ranking study divides each output by its standard deviation.
    type: boolean
  procedure: { $ref: svf-procedure }
  solver: { $ref: svf-solver }
  grid:
    description: What the SVF methods tune over. An empty entry stands for the paper's values.
    $ref: svf-grid
  options:
    description: For each method, further keywords of rank_inputs.
    type: object
    additionalProperties: { type: object }
  only:
    description: The names of the scenarios to run; all of them if empty.
    type: array
    items: { type: [string, integer] }
  scenarios:
    description: Each cell follows scenario.schema.yaml, unless it has a function. A null is left out.
    type: object
    propertyNames: { $ref: "#/$defs/name" }
    additionalProperties:
      type: [object, "null"]
      properties:
        vary: { $ref: "#/$defs/vary" }
        function: { $ref: "#/$defs/function" }
        options: { type: object }
        files: { $ref: "#/$defs/files" }
  own_studies:
    type: object
    propertyNames: { pattern: "^[A-Za-z][A-Za-z0-9_]*$" }
    additionalProperties:
      type: object
      additionalProperties: false
      required: [replicate]
      dependentRequired: { summarise: [tables], tables: [summarise], figures: [summarise] }
      properties:
        replicate: { $ref: "#/$defs/function" }
        summarise: { $ref: "#/$defs/function" }
        tables: { type: array, minItems: 1, items: { $ref: "#/$defs/name" } }
        figures: { type: array, items: { $ref: "#/$defs/name" } }
        on_failure:
          description: For each measure, what a replication that failed counts as.
          type: object
          additionalProperties: { type: number }
        methods: { $ref: "#/properties/methods" }
        scenarios: { $ref: "#/properties/scenarios" }
        only: { $ref: "#/properties/only" }
        vary: { $ref: "#/$defs/vary" }
        replications: { $ref: "#/properties/replications" }
        replications_per_job: { $ref: "#/properties/replications_per_job" }
        time_limit: { $ref: "#/properties/time_limit" }
        files: { $ref: "#/$defs/files" }
        seconds: { $ref: "#/$defs/seconds" }
        memory_mb: { $ref: "#/$defs/memory_mb" }
$defs:
  name: { type: string, pattern: "^\\w[\\w.+=-]*$" }
  function: { description: "As file.py:name.", type: string, pattern: "^.+\\.py:\\w+$" }
  files:
    description: Files that it reads where Python cannot see it, so that their edits rerun it.
    type: array
    items: { type: string }
  seconds:
    description: Roughly what one replication takes, until that has been measured.
    type: number
    exclusiveMinimum: 0
  memory_mb: { type: integer, minimum: 100 }
  vary:
    description: For each factor, a list of values; or named levels, each of which sets some keys.
    type: object
    propertyNames: { pattern: "^[A-Za-z_]\\w*$", not: { const: design } }
    additionalProperties:
      type: [array, object, "null"]
      uniqueItems: true
      additionalProperties: { type: object }
