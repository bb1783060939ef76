parallelism.default: 2
