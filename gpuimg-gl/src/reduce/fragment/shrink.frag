// One pass of the ping-pong reduction: each fragment combines a square of inputs of one tile. An input counts by the
// source pixels that it covers, so edges add no bias. Passes hand on means, since sums could overflow.

out vec4 result;

// The inputs along the side of a square.
uniform int factor;
// The source pixels along the side of an input.
uniform int input_span;
uniform ivec2 inputs_per_tile;
uniform ivec2 outputs_per_tile;
uniform vec4 divisor;

void main() {
    ivec2 tile = ivec2(gl_FragCoord.xy) / outputs_per_tile;
    ivec2 first = (ivec2(gl_FragCoord.xy) - tile * outputs_per_tile) * factor;
    ivec2 tile_size = tile_start(tile + 1) - tile_start(tile);
    ivec2 inputs_start = input_span == 1 ? tile_start(tile) : tile * inputs_per_tile;
    ivec2 covered = min(tile_size - first * input_span, factor * input_span);

#ifdef SUM
    result = vec4(0.0);
#else
    result = vec4(WORST);
#endif
    for (int y = 0; y * input_span < covered.y; ++y) {
        for (int x = 0; x * input_span < covered.x; ++x) {
            vec2 share = vec2(min(covered - ivec2(x, y) * input_span, input_span)) / vec2(covered);
            for (int index = 0; index < samples; ++index) {
                vec4 value = vec4(value_at(inputs_start + first + ivec2(x, y), index));
#ifdef SUM
                value *= share.x * share.y / float(samples);
#endif
                result = COMBINE(result, value);
            }
        }
    }
    result /= divisor;
}
