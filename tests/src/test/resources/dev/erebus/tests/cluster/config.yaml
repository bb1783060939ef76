# What Flink's scripts would work out from the size of the process.
taskmanager.cpu.cores: 1
taskmanager.numberOfTaskSlots: 2
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 64m
taskmanager.memory.task.heap.size: 128m
taskmanager.memory.task.off-heap.size: 64m
taskmanager.memory.managed.size: 64m
taskmanager.memory.network.min: 32m
taskmanager.memory.network.max: 32m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m

# A dead process is noticed soon, by its closed port. A slow one is given time.
heartbeat.interval: 500ms
heartbeat.timeout: 120s
pekko.ask.timeout: 120s
pekko.lookup.timeout: 120s
cluster.registration.error-delay: 500ms
cluster.registration.refused-registration-delay: 500ms
cluster.registration.max-timeout: 2s
restart-strategy.type: fixed-delay
# Flink spends a restart each second for as long as a TaskManager is lacking.
restart-strategy.fixed-delay.attempts: 1000
restart-strategy.fixed-delay.delay: 1s
execution.buffer-timeout.interval: 10ms
web.refresh-interval: 50ms
