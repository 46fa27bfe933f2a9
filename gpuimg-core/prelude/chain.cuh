// A chain of point stages. Each rounds to its output format, so the chain equals its stages run one by one.
//
// A stage is a struct whose fields are its run-time parameters, with the method
//     template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const;
// where In and Out are Pixel types. A binary stage gets a further source's pixel too, between the two.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

// The parameters of all the stages of a kernel, as one argument.
template <int BYTES> struct alignas(16) Parameters {
    u8 bytes[BYTES];
};

// A T whose fields are BYTES long and lie at OFFSET in the parameters.
template <class T, int OFFSET, int BYTES> struct Placed {
    static_assert(sizeof(T) == BYTES || (BYTES == 0 && sizeof(T) == 1), "the parameters given are the size of the struct");
    using Type = T;

    template <class All> static GPUIMG_FN T in(const All& parameters) {
        if constexpr (BYTES == 0) return T{};
        else return *(const T*)(parameters.bytes + OFFSET);
    }
};

// The stage whose each output channel is the input channel of that number; 4 stands for zero and 5 for full scale.
template <int... SOURCES> struct Swizzle {
    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        out = Out{{(SOURCES < 4 ? in[SOURCES % In::CHANNELS] : SOURCES == 4 ? 0 : Out::FULL_SCALE)...}};
    }
};

// ROUNDS unless the stage only ever gives values that Out can hold.
template <class Stage, class Out, bool ROUNDS, bool IS_BINARY = false> struct Link {};

template <class... Types> struct List {};

template <class In, class... Links> struct Chain {
    using Input = In;
    using Output = In;
    static constexpr bool IS_EMPTY = true;

    template <class All> static GPUIMG_FN In apply(const In& in, const All&) { return in; }
};

template <class In, class Stage, class Out, bool ROUNDS, bool IS_BINARY, class... Later> struct Chain<In, Link<Stage, Out, ROUNDS, IS_BINARY>, Later...> {
    using Input = In;
    using Output = typename Chain<Out, Later...>::Output;
    static constexpr bool IS_EMPTY = false;

    // `operands` has a pixel for each binary stage.
    template <class All, class... Operands> static GPUIMG_FN Output apply(const In& in, const All& parameters, const Operands&... operands) {
        if constexpr (IS_BINARY) {
            return combine(in, parameters, operands...);
        } else {
            Out out;
            Stage::in(parameters)(in, out);
            return pass_on(out, parameters, operands...);
        }
    }

private:
    template <class All, class Other, class... Operands>
    static GPUIMG_FN Output combine(const In& in, const All& parameters, const Other& other, const Operands&... operands) {
        Out out;
        Stage::in(parameters)(in, other, out);
        return pass_on(out, parameters, operands...);
    }

    template <class All, class... Operands> static GPUIMG_FN Output pass_on(Out& out, const All& parameters, const Operands&... operands) {
        if (ROUNDS) GPUIMG_FOR(c, Out::CHANNELS) out[c] = Units<typename Out::Sample>::round(out[c]);
        return Chain<Out, Later...>::apply(out, parameters, operands...);
    }
};

}  // namespace gpuimg
