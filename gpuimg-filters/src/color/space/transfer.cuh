// Transfer functions, between signals from 0 to 1 and displayed light with reference white at 1.
//
// `clean` brings any float into the signal's range, and `to_light` takes only what it gives. `to_signal`
// clips light to what the signal can hold. `weights` are those of the channels in luminance.
#pragma once
#include "color/space/rgb.cuh"

namespace gpuimg::color {

constexpr int WHITE_NITS = 203;

// A signal whose full scale shows NITS.
template <int NITS> struct Bounded {
    static constexpr double PEAK = NITS / double(WHITE_NITS);

    static GPUIMG_FN float clean(float signal) { return __saturatef(signal); }
};

struct Linear {
    // Small enough that the product of two is finite.
    static constexpr float MOST = 1e12f;

    static GPUIMG_FN float clean(float signal) { return signal == signal ? fminf(fmaxf(signal, -MOST), MOST) : 0; }
    static GPUIMG_FN Rgb to_light(Rgb signal, Rgb) { return signal; }
    static GPUIMG_FN Rgb to_signal(Rgb light, Rgb) { return light; }
};

// IEC 61966-2-1. The offsets are derived from the gains, so that white is exact.
struct Srgb : Bounded<WHITE_NITS> {
    static constexpr float GAIN = 1.055f, SLOPE = 12.92f;

    static GPUIMG_FN Rgb to_light(Rgb signal, Rgb) {
        return each(signal, [](float e) {
            const float curved = fast::pow(fmaf(e, 1 / GAIN, 1 - 1 / GAIN), 2.4f);
            return e <= 0.04045f ? e * (1 / SLOPE) : curved;
        });
    }

    static GPUIMG_FN Rgb to_signal(Rgb light, Rgb) {
        return each(light, [](float any) {
            const float l = __saturatef(any), curved = fmaf(fast::pow(l, 1 / 2.4f), GAIN, 1 - GAIN);
            return l <= 0.0031308f ? l * SLOPE : curved;
        });
    }
};

// ITU-R BT.1886, on a display whose black is zero.
struct Bt1886 : Bounded<WHITE_NITS> {
    static GPUIMG_FN Rgb to_light(Rgb signal, Rgb) {
        return each(signal, [](float e) { return fast::pow(e, 2.4f); });
    }

    static GPUIMG_FN Rgb to_signal(Rgb light, Rgb) {
        return each(light, [](float l) { return fast::pow(__saturatef(l), 1 / 2.4f); });
    }
};

// ITU-R BT.2100 has E = R^M2, where R = (C1 + C2 t) / (1 + C3 t) and t = (nits / 10000)^M1. R is near 1, so
// its rounding error would grow 79-fold. These use z = (R - 1) / (R + 1) = tanh(ln(E) / 2 M2) in its place:
// that keeps its digits, and is so small that two terms of a series save a special function.
struct Pq : Bounded<10000> {
    static constexpr double M1 = 2610.0 / 16384, M2 = 2523.0 / 32, C1 = 3424.0 / 4096, C2 = 2413.0 / 128, C3 = 2392.0 / 128;
    // z = (t - 1) / (A + B t)
    static constexpr double A = (1 + C1) / (1 - C1), B = (C2 + C3) / (1 - C1);
    // log2(E) / atanh(z)
    static constexpr double STOPS = 2 * M2 / 0.6931471805599453;

    static GPUIMG_FN Rgb to_light(Rgb signal, Rgb) {
        // Signals over DEPTH stops down are black, so saturating there also removes the logarithm of zero.
        constexpr double DEPTH = 21, X = -DEPTH / STOPS;
        const Rgb depth = each(signal, [](float e) { return __saturatef(fast::log2(e) * float(-1 / DEPTH)); });
        // t = (1 + A z) / (1 - B z), where z = tanh(x) = 3 x / (3 + x^2) and x = X depth.
        const auto side = [&](double factor) {
            return each(depth, [=](float d) { return fmaf(d, float(3 * factor / X), fmaf(d, d, float(3 / (X * X)))); });
        };
        const Reciprocals bottom(side(-B));
        return each(side(A), bottom.others, [&](float top, float others) {
            constexpr float LOG2_PEAK = 5.622376462f;
            return fast::exp2(fmaf(fast::log2(__saturatef(top * others * bottom.shared)), float(1 / M1), LOG2_PEAK));
        });
    }

    static GPUIMG_FN Rgb to_signal(Rgb light, Rgb) {
        // -z = (A + B) / B^2 / (t + A / B) - 1 / B
        const Reciprocals bottom(each(light, [](float l) { return fast::pow(__saturatef(l * float(1 / PEAK)), float(M1)) + float(A / B); }));
        return each(bottom.others, [&](float others) {
            const float z = -__saturatef(fmaf(others, bottom.shared * float((A + B) / (B * B)), float(-1 / B)));
            return fast::exp2(z * fmaf(z * z, float(STOPS / 3), float(STOPS)));
        });
    }
};

// ITU-R BT.2100, with its OOTF for a display of 1000 nits whose black is zero.
struct Hlg : Bounded<1000> {
    static constexpr double A = 0.17883277, B = 0.28466892, C = 0.55991073, A_LN2 = A * 0.6931471805599453;
    static constexpr float GAMMA = 1.2f;

    static GPUIMG_FN Rgb to_light(Rgb signal, Rgb weights) {
        const Rgb scene = each(signal, [](float e) {
            const float bright = fmaf(fast::exp2(fmaf(e, float(1 / A_LN2), float(-C / A_LN2))), 1 / 12.0f, float(B / 12));
            return e <= 0.5f ? e * e * (1 / 3.0f) : bright;
        });
        const float gain = float(PEAK) * fast::pow(scene.dot(weights), GAMMA - 1);
        return each(scene, [=](float s) { return s * gain; });
    }

    static GPUIMG_FN Rgb to_signal(Rgb light, Rgb weights) {
        const Rgb shown = each(light, [](float l) { return __saturatef(l * float(1 / PEAK)); });
        // The floor keeps the gain of black finite.
        const float gain = fast::pow(fmaxf(shown.dot(weights), 1e-30f), 1 / GAMMA - 1);
        return each(shown, [=](float l) {
            const float s = l * gain, dark = fast::pow(3 * s, 0.5f);
            const float bright = __saturatef(fmaf(fast::log2(fmaf(s, 12, float(-B))), float(A_LN2), float(C)));
            return s <= 1 / 12.0f ? dark : bright;
        });
    }
};

}  // namespace gpuimg::color
