// Writes up to five levels of the pyramid. Each thread adds a square of four inputs, and the work group then halves
// its totals again and again. Only totals are carried from level to level, and to the next dispatch, so each texel
// is rounded once.

#define SIDE 16
#define LEVELS 5

layout(local_size_x = SIDE, local_size_y = SIDE) in;

layout(binding = 0, rgba32f) writeonly uniform image2D levels[LEVELS];
layout(std430, binding = 0) buffer Totals { dvec4 totals[]; };

uniform int level_count;
// One over `full_scale`.
uniform dvec4 unit;
// The source pixels along the side of an input.
uniform int input_span;
// Where in `totals` the inputs and the work groups' results start.
uniform int inputs_at;
uniform int outputs_at;

Total with_input(Total total, ivec2 at) {
    ivec2 inputs = (size + input_span - 1) / input_span;
    bool exists = all(lessThan(at, inputs));
#ifdef FROM_TOTALS
    return exists ? total + totals[inputs_at + at.y * inputs.x + at.x] : total;
#else
    return with_pixel(total, min(at, inputs - 1), exists);
#endif
}

// Dividing doubles takes longer than all else here. One step of Newton's method leaves an error of about 1e-14.
double reciprocal(double value) {
    double guess = double(1.0 / float(value));
    return guess * (2.0 - value * guess);
}

void store(int level, ivec2 texel, Total total) {
    int span = input_span << (level + 1);
    ivec2 covered = min(size - texel * span, span);
    if (level < level_count && all(greaterThan(covered, ivec2(0)))) {
        double share = reciprocal(double(covered.x) * double(covered.y * samples));
        imageStore(levels[level], texel, vec4(dvec4(total) * unit * share));
    }
}

void main() {
    int thread = int(gl_LocalInvocationIndex);
    PREPARE(thread);
    ivec2 group = ivec2(gl_WorkGroupID.xy);
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);

    Total total = NOTHING;
    for (int corner = 0; corner < 4; ++corner) total = with_input(total, 2 * texel + ivec2(corner & 1, corner >> 1));
    store(0, texel, total);

    // The first threads take each level's texels, so that whole warps fall idle.
    for (int level = 1; level < LEVELS; ++level) {
        int side = SIDE >> level;
        if (thread < 4 * side * side) share(thread, total);
        barrier();
        if (thread < side * side) {
            ivec2 place = ivec2(thread % side, thread / side);
            int first = 4 * side * place.y + 2 * place.x;
            int below = first + 2 * side;
            total = (shared_by(first) + shared_by(first + 1)) + (shared_by(below) + shared_by(below + 1));
            store(level, group * side + place, total);
        }
        barrier();
    }
    if (thread == 0) totals[outputs_at + group.y * int(gl_NumWorkGroups.x) + group.x] = dvec4(total);
}
