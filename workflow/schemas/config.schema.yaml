# config.yaml says what each setting means.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  count: {type: integer, minimum: 1}
  count_or_all: {type: [integer, "null"], minimum: 1}
  name: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$'}
  names: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
  names_or_auto:
    if: {type: string}
    then: {const: auto}
    else: {$ref: "#/$defs/names"}
  fractions: {type: array, items: {type: number, exclusiveMinimum: 0, maximum: 1}}
  fusions:
    type: array
    items:
      enum:
        [extended, sum, sum_equal_means, sum_per_prototype, weighted_sum, max_distance, median_distance]
  definitions:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [measure]
      properties:
        measure: {type: string}
        preprocess: {type: array, items: {type: object, required: [step]}}
        options: {type: object}
        features: {type: string}
        scaling: {type: string}

type: object
additionalProperties: false
properties:
  study: {$ref: "#/$defs/name"}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  parts:
    type: array
    minItems: 1
    items: {enum: [curves, diagnostics, editing, search_costs, model, sensitivity, accuracy, series]}
  data:
    type: object
    additionalProperties: false
    properties:
      builtin: {enum: [digits, nist, mnist, sd19]}
      classes:
        type: array
        items: {type: integer, minimum: 0, maximum: 9}
        minItems: 2
        uniqueItems: true
      per_class: {type: [integer, "null"], minimum: 2}
      path: {type: [string, array, "null"], items: {type: string}, minItems: 1}
      # The readers check the rest of their options.
      options:
        type: object
        propertyNames: {not: {enum: [labelled, n_jobs, classes, per_class, seed]}}
        properties:
          copies: {$ref: "#/$defs/count"}
          ignore_columns: {type: [string, array]}
          variables: {type: [string, array]}
  representations: {$ref: "#/$defs/names_or_auto"}
  definitions: {$ref: "#/$defs/definitions"}
  experiment:
    type: object
    additionalProperties: false
    properties:
      runs: {type: integer, minimum: 1, maximum: 10000}
      objects: {$ref: "#/$defs/count_or_all"}
      test_fraction: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      train_sizes:
        type: array
        minItems: 1
        items: {if: {type: string}, then: {const: all}, else: {$ref: "#/$defs/count"}}
      prototype_fractions: {$ref: "#/$defs/fractions"}
      prototype_counts: {type: array, items: {$ref: "#/$defs/count"}}
  lnc:
    type: object
    additionalProperties: false
    properties:
      # 0 means the pseudo-inverse. A value just above it would be lost in rounding.
      regularisation: {type: number, maximum: 1, if: {const: 0}, else: {minimum: 1.0e-8}}
      always_regularise: {type: boolean}
  combining:
    type: object
    additionalProperties: false
    properties:
      combinations:
        if: {type: string}
        then: {const: auto}
        else: {type: array, items: {$ref: "#/$defs/names", minItems: 2}}
      rules: {type: array, uniqueItems: true, items: {enum: [mean, product, max, min, median, vote]}}
      fusions: {$ref: "#/$defs/fusions"}
      more_fusions: {$ref: "#/$defs/fusions"}
      weights: {type: object, additionalProperties: {type: number, exclusiveMinimum: 0}}
  editing:
    type: object
    additionalProperties: false
    properties:
      runs: {$ref: "#/$defs/count"}
      representations: {$ref: "#/$defs/names_or_auto"}
      editors:
        type: array
        uniqueItems: true
        items:
          enum: [multiedit, wilson, repeated_wilson, all_knn, tomek, condense, multiedit_condense]
      selectors:
        type: array
        uniqueItems: true
        items: {enum: [random, farthest_first, k_centres, k_medoids, mode_seeking, forward]}
      prototype_fractions: {$ref: "#/$defs/fractions", minItems: 1}
      flipped_fraction: {type: number, minimum: 0, exclusiveMaximum: 0.5}
  search_costs:
    type: object
    additionalProperties: false
    properties:
      representations: {$ref: "#/$defs/names_or_auto"}
      objects: {type: array, minItems: 1, items: {type: integer, minimum: 12}}
      dimensions: {type: array, minItems: 1, items: {$ref: "#/$defs/count"}}
      base_prototypes: {type: array, minItems: 1, items: {$ref: "#/$defs/count"}}
      estimators: {type: array, minItems: 1, items: {enum: [g1, g2, g3]}}
      base_methods: {type: array, minItems: 1, items: {enum: [BP, BP-1, BP-n]}}
      spreads: {type: array, minItems: 1, items: {enum: [minimum, sum]}}
      rules_off: {type: array, minItems: 1, items: {enum: [none, prototype, class, definitive]}}
      replayed: {type: array, items: {type: string}}
  model:
    type: object
    additionalProperties: false
    properties:
      assess_on: {enum: [runs, folds]}
      count: {type: integer, minimum: 2}
      save: {type: boolean}
      max_prototypes: {type: [integer, "null"], minimum: 2}
      representations: {$ref: "#/$defs/names_or_auto"}
  series:
    type: object
    additionalProperties: false
    properties:
      folder: {type: [string, "null"]}
      published: {type: [string, "null"]}
  variants:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/definitions"}
  accuracy:
    type: object
    additionalProperties: false
    properties:
      tasks: {type: array, uniqueItems: true, items: {enum: [nist_3_8, nist_all, mnist]}}
      letters: {type: [string, "null"]}
  jobs:
    type: object
    additionalProperties: false
    properties:
      threads: {$ref: "#/$defs/count"}
      runs_per_job: {$ref: "#/$defs/count"}
      shard_rows: {type: integer, minimum: 1024, multipleOf: 1024}
      max_memory_gb: {type: number, exclusiveMinimum: 0}
