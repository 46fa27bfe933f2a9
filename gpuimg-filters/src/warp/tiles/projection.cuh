// From the destination's pixels to the source's coordinates.
//
// Only a few points of each tile are projected, in f64. A thread finds its other pixels by their small distances
// from one of those, so that 32 bits keep their precision however far from the origin the tile lies.
#pragma once
#include "warp/sampler.cuh"

namespace gpuimg {

// The pixels of the source that a tile reads, with both ends included.
struct Footprint {
    int left, top, right, bottom;
    bool is_bounded;

    GPUIMG_FN bool misses(const Plane& src) const { return is_bounded && (right < 0 || bottom < 0 || left >= src.width || top >= src.height); }
};

// Coordinates from a corner of a footprint, with 8 whole bits and FRACTION_BITS more.
struct Fixed {
    u32 x, y;
};

template <bool DIVIDES> struct Projection {
    // The matrix, with the sampler's shift.
    double rows[3][3];
    // How far a footprint reaches left, up, right and down from a tile's first corner. Where it DIVIDES, lanes
    // project each corner, and these are only a margin.
    double extents[4];
    // Where nothing is divided, how far one row down moves, and 32 columns across.
    Fixed down, across;

    struct Point {
        double x, y, inverse_depth;
    };

    GPUIMG_FN Point operator()(int x, int y) const {
        const auto product = [&](int row) { return fma(rows[row][0], double(x), fma(rows[row][1], double(y), rows[row][2])); };
        if constexpr (!DIVIDES) return {product(0), product(1), 1};
        const double inverse_depth = 1 / product(2);
        return {product(0) * inverse_depth, product(1) * inverse_depth, inverse_depth};
    }

    GPUIMG_FN Position position(int x, int y) const {
        const auto coordinate = [](double exact) {
            const Coordinate farthest = {exact > 0 ? int(FARTHEST) : -int(FARTHEST), 0};
            return fabs(exact) < FARTHEST ? Coordinate::of_fixed(__double2ll_rn(exact * ONE_PIXEL)) : farthest;
        };
        const Point point = (*this)(x, y);
        return {coordinate(point.x), coordinate(point.y)};
    }

    // Of the tile at (x, y). All lanes call it.
    template <int TAPS> GPUIMG_FN Footprint footprint(int x, int y, int width, int height) const {
        // Within REACH, rounding moves no point by as much as the margin that `extents` includes.
        constexpr double REACH = 3 << 25;
        const Point corner = (*this)(DIVIDES && threadIdx.x & 1 ? x + width - 1 : x, DIVIDES && threadIdx.x & 2 ? y + height - 1 : y);
        bool is_bounded = (fabs(corner.x) < REACH) & (fabs(corner.y) < REACH);
        int ends[4];
        GPUIMG_FOR(i, 4) ends[i] = __double2int_rd((i % 2 ? corner.y : corner.x) + extents[i]);
        if constexpr (DIVIDES) {
            // Near the horizon the corners bound nothing.
            const float ratio = float(corner.inverse_depth * fma(rows[2][0], double(x), fma(rows[2][1], double(y), rows[2][2])));
            is_bounded = __all_sync(ALL_LANES, is_bounded && ratio > 0.7f && ratio < 1.4f);
            GPUIMG_FOR(axis, 2) GPUIMG_FOR(i, 4) {
                const int other = __shfl_xor_sync(ALL_LANES, ends[i], 1 + axis);
                ends[i] = i < 2 ? min(ends[i], other) : max(ends[i], other);
            }
        }
        return {ends[0], ends[1], int(u32(ends[2]) + TAPS - 1), int(u32(ends[3]) + TAPS - 1), is_bounded};
    }

    // A short stretch of one column of the destination.
    struct Track {
        Fixed anchor, down;
        // Where it DIVIDES: the coordinates' slopes at the anchor, and the depth's as a part of the depth.
        float slope_x, slope_y, depth_slope;
        float distance;  // from the anchor down to the next row

        // The coordinates of the next row.
        GPUIMG_FN Fixed next() {
            const Fixed from = anchor;
            if constexpr (!DIVIDES) {
                anchor = {opaque(from.x + down.x), opaque(from.y + down.y)};
                return from;
            }
            const float reach = __fdividef(distance, fmaf(depth_slope, distance, 1));
            distance++;
            return {from.x + __float2int_rn(slope_x * reach), from.y + __float2int_rn(slope_y * reach)};
        }
    };

    // The track of `length` rows from (x, y), with coordinates from (left, top).
    GPUIMG_FN Track track(int x, int y, int length, int left, int top) const {
        const int lead = DIVIDES ? length / 2 : 0;
        // The sum has FRACTION_BITS after the point.
        const auto fixed = [](double exact) { return u32(__double_as_longlong(exact + 0x1.8p28)); };
        const Point point = (*this)(x, y + lead);
        const auto slope = [&](int row, double exact) { return float(fma(-exact, rows[2][1], rows[row][1]) * point.inverse_depth) * ONE_PIXEL; };
        const Fixed anchor = {opaque(fixed(point.x) - (u32(left) << FRACTION_BITS)), opaque(fixed(point.y) - (u32(top) << FRACTION_BITS))};
        return {anchor, down, slope(0, point.x), slope(1, point.y), float(rows[2][1] * point.inverse_depth), float(-lead)};
    }

    // As `track`, for every 32nd column from `x`.
    template <int COLUMNS> GPUIMG_FN void find_tracks(Track (&tracks)[COLUMNS], int x, int y, int length, int left, int top) const {
        GPUIMG_FOR(i, COLUMNS) {
            tracks[i] = track(DIVIDES ? x + 32 * i : x, y, length, left, top);
            if (!DIVIDES && i) tracks[i].anchor = {opaque(tracks[i - 1].anchor.x + across.x), opaque(tracks[i - 1].anchor.y + across.y)};
        }
    }
};

}  // namespace gpuimg
