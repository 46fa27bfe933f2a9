// Reduces each block of each tile to one partial result. A team of threads strides over a block, with BATCH fetches
// in flight in each, and then combines its totals in a tree. Small tiles get small teams, several to a work group.

#define BATCH 4

layout(local_size_x = THREADS) in;

layout(std430, binding = 0) writeonly buffer Partials { dvec4 partials[]; };

uniform ivec2 team_size;
uniform ivec2 block_size;
uniform ivec2 blocks_per_tile;
uniform ivec2 block_count;

Total reduce_share(ivec2 block, ivec2 place_in_team) {
    ivec2 tile = block / blocks_per_tile;
    ivec2 start = tile_start(tile) + (block - tile * blocks_per_tile) * block_size;
    ivec2 end = min(start + block_size, tile_start(tile + 1));

    Total total = NOTHING;
    for (int y = start.y + place_in_team.y; y < end.y; y += BATCH * team_size.y) {
        for (int x = start.x + place_in_team.x; x < end.x; x += team_size.x) {
            for (int step = 0; step < BATCH; ++step) {
                // A row past the end repeats the last, which changes no extreme.
                int row = y + step * team_size.y;
                total = with_pixel(total, ivec2(x, min(row, end.y - 1)), row < end.y);
            }
        }
    }
    return total;
}

void main() {
    int thread = int(gl_LocalInvocationIndex);
    PREPARE(thread);
    int members = team_size.x * team_size.y;
    int member = thread & (members - 1);
    int group = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    int block = (group * THREADS + thread) >> findLSB(members);
    bool has_block = block < block_count.x * block_count.y;

    Total total = NOTHING;
    if (has_block) {
        ivec2 place_in_team = ivec2(member & (team_size.x - 1), member >> findLSB(team_size.x));
        total = reduce_share(ivec2(block % block_count.x, block / block_count.x), place_in_team);
    }
    for (int left = members / 2; left > 0; left /= 2) {
        if (member >= left && member < 2 * left) share(thread, total);
        barrier();
        if (member < left) total = combine(total, shared_by(thread + left));
    }
    if (has_block && member == 0) partials[block] = dvec4(total);
}
