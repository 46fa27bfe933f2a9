#version 430 core
// Keeps the GPU busy for a few hundred microseconds, while the host queues what is to be timed.

layout(local_size_x = 1) in;
layout(std430, binding = 1) buffer State { uint state; };

void main() {
    uint value = state;
    for (int step = 0; step < 80000; ++step) value = value * value + 1u;
    state = value;
}
