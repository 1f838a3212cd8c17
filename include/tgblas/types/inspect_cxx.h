/* Type inspection in C++17; inspect.h says what each name means. Besides C's element types it
 * accepts std::complex, __half, __nv_bfloat16, __nv_fp8_e4m3 and __nv_fp8_e5m2.
 *
 * The types and functions that a conversion needs are declared in later headers, so the templates
 * here take them as arguments. Template parameters have the tgblas_ prefix because the user may
 * have a macro named T. */
#ifndef TGBLAS_TYPES_INSPECT_CXX_H
#define TGBLAS_TYPES_INSPECT_CXX_H

#include <complex>
#include <type_traits>

#include "traits.h"

struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct blas_ctx;

/* A void pointer that converts implicitly to any object pointer, as it does in C. */
template <class tgblas_Void> struct tgblas_untyped {
    tgblas_Void *address;
    tgblas_untyped(tgblas_Void *pointer = nullptr) : address(pointer) {}
    template <class tgblas_T> operator tgblas_T *() const {
        return static_cast<tgblas_T *>(address);
    }
};
using tgblas_in = tgblas_untyped<const void>;
using tgblas_out = tgblas_untyped<void>;

#define TGBLAS_ZERO_BY_DEFAULT = {}

/* The condition is evaluated in the lambda's capture, because in its body the caller's variables
 * could appear const. */
#define TGBLAS_REQUIRE(ok, message)                                                                \
    ((void)[tgblas_ok = std::bool_constant<static_cast<bool>(ok)>()] {                             \
        static_assert(decltype(tgblas_ok)::value, message);                                        \
        (void)tgblas_ok;                                                                           \
    })

/* A nested view ends up inside decltype, where C++17 allows no lambda. This version fails by not
 * being a constant expression. gcc and clang then show the message, and nvcc the function's
 * name. */
bool tgblas_wrong_type(const char *message);
constexpr bool tgblas_assert(bool ok, const char *message) {
    return ok || tgblas_wrong_type(message);
}
#define TGBLAS_REQUIRE_NESTED(ok, message)                                                         \
    ((void)sizeof(std::bool_constant<tgblas_assert(ok, message)>))

template <class tgblas_T> inline constexpr tgblas_type tgblas_code = 0;
template <tgblas_type> struct tgblas_named;
#define TGBLAS_NAME_ELEMENT(_, type, T, suffix, ...)                                               \
    struct blas_array_##suffix;                                                                    \
    struct blas_view_##suffix;                                                                     \
    template <> inline constexpr tgblas_type tgblas_code<T> = type;                                \
    template <> struct tgblas_named<type> {                                                        \
        using array = blas_array_##suffix;                                                         \
        using view = blas_view_##suffix;                                                           \
    };
TGBLAS_ELEMENTS(TGBLAS_NAME_ELEMENT, )

template <> inline constexpr tgblas_type tgblas_code<std::complex<float>> = TGBLAS_C;
template <> inline constexpr tgblas_type tgblas_code<std::complex<double>> = TGBLAS_Z;
template <> inline constexpr tgblas_type tgblas_code<__half> = TGBLAS_H;
template <> inline constexpr tgblas_type tgblas_code<__nv_bfloat16> = TGBLAS_B;
template <> inline constexpr tgblas_type tgblas_code<__nv_fp8_e4m3> = TGBLAS_E4M3;
template <> inline constexpr tgblas_type tgblas_code<__nv_fp8_e5m2> = TGBLAS_E5M2;
template <> inline constexpr tgblas_type tgblas_code<tgblas_c99_float> = TGBLAS_C;
template <> inline constexpr tgblas_type tgblas_code<tgblas_c99_double> = TGBLAS_Z;
template <> inline constexpr tgblas_type tgblas_code<tgblas_float16> = TGBLAS_H;

/* A wrong type gives this name in the error. An assertion would be a hard error, where the wrong
 * type should only rule out an overload. */
struct tgblas_arrays_and_views_need_an_element_type {};
template <tgblas_type type>
using tgblas_names_for =
    std::conditional_t<type != 0, tgblas_named<type>, tgblas_arrays_and_views_need_an_element_type>;
#define blas_array(T) typename tgblas_names_for<tgblas_code<T>>::array
#define blas_view(T) typename tgblas_names_for<tgblas_code<T>>::view

/* The type of an argument, as _Generic would see it. */
#define TGBLAS_DECAYED(v) std::decay_t<decltype((v))>

template <class tgblas_T> constexpr int32_t tgblas_with_const(int32_t traits) {
    return traits && std::is_const_v<tgblas_T> ? traits | TGBLAS_CONST : traits;
}

template <class tgblas_P> constexpr int32_t tgblas_pointee() {
    using tgblas_T = std::remove_pointer_t<tgblas_P>;
    if constexpr (!std::is_pointer_v<tgblas_P>)
        return 0;
    else if constexpr (!std::is_pointer_v<tgblas_T>)
        return tgblas_with_const<tgblas_T>(tgblas_code<std::remove_const_t<tgblas_T>>);
    else {
        constexpr int32_t traits = tgblas_pointee<std::remove_const_t<tgblas_T>>();
        return !traits || traits & TGBLAS_POINTER_ARRAY ? 0 : traits | TGBLAS_POINTER_ARRAY;
    }
}
#define TGBLAS_POINTEE(p) (tgblas_pointee<TGBLAS_DECAYED(p)>())

/* The traits of an array or a view, which may be const but not volatile; 0 for any other type. */
template <class tgblas_V, class = void> inline constexpr int32_t tgblas_operand_traits = 0;
template <class tgblas_V>
inline constexpr int32_t
    tgblas_operand_traits<tgblas_V, std::void_t<decltype(tgblas_V::tgblas_anchor)>> =
        std::is_volatile_v<tgblas_V>
            ? 0
            : tgblas_pointee<decltype(tgblas_V::data)>() |
                  (std::is_same_v<std::decay_t<decltype(tgblas_V::tgblas_anchor)>, char *>
                       ? tgblas_with_const<tgblas_V>(TGBLAS_ARRAY)
                       : 0);
#define TGBLAS_OPERAND_TRAITS(A) (tgblas_operand_traits<std::remove_reference_t<decltype((A))>>)

constexpr int32_t tgblas_unless_const(int32_t traits) {
    return traits & TGBLAS_CONST ? 0 : traits & TGBLAS_TYPES;
}
#define TGBLAS_ELEMENT_TYPE(A) (TGBLAS_OPERAND_TRAITS(A) & TGBLAS_TYPES)
#define TGBLAS_WRITABLE_TYPE(A) tgblas_unless_const(TGBLAS_OPERAND_TRAITS(A))
#define TGBLAS_OPERAND_FLAGS(A) (TGBLAS_OPERAND_TRAITS(A) & ~TGBLAS_TYPES)
#define TGBLAS_TO_REF(A) tgblas_ref_to(TGBLAS_OPERAND_TRAITS(A), (A).tgblas_anchor)

template <class tgblas_P> constexpr int32_t tgblas_array_pointee() {
    constexpr int32_t traits = tgblas_operand_traits<std::remove_pointer_t<tgblas_P>>;
    return std::is_pointer_v<tgblas_P> && traits & TGBLAS_ARRAY ? traits & ~TGBLAS_ARRAY : 0;
}
#define TGBLAS_ARRAY_POINTEE(p) (tgblas_array_pointee<TGBLAS_DECAYED(p)>())

/* Only a null pointer constant converts to a pointer to this. */
struct tgblas_nothing;
std::true_type tgblas_is_null(tgblas_nothing *);
std::false_type tgblas_is_null(...);
#define TGBLAS_IS_NULL(p) (decltype(tgblas_is_null(p))::value)

template <class tgblas_H>
inline constexpr bool tgblas_is_context = std::is_same_v<tgblas_H, blas_ctx *>;
#define TGBLAS_IS_CONTEXT(h) (tgblas_is_context<TGBLAS_DECAYED(h)> || TGBLAS_IS_NULL(h))
#define TGBLAS_IS_TARGET(h)                                                                        \
    (std::is_same_v<TGBLAS_DECAYED(h), cublasHandle_t> || TGBLAS_IS_CONTEXT(h))
#define TGBLAS_IS_XT(h) (std::is_same_v<TGBLAS_DECAYED(h), cublasXtHandle_t>)

template <int32_t n, class tgblas_First, class... tgblas_Rest>
constexpr auto tgblas_nth([[maybe_unused]] tgblas_First first,
                          [[maybe_unused]] tgblas_Rest... rest) {
    if constexpr (n == 0)
        return first;
    else
        return tgblas_nth<n - 1>(rest...);
}
template <class tgblas_T> tgblas_T *tgblas_for_the_statement(tgblas_T &&temporary) {
    return &temporary;
}
#define TGBLAS_TO_CALL(name, type, h)                                                              \
    tgblas_on(tgblas_for_the_statement(tgblas_call()), h, name, type)

/* The row of TGBLAS_ELEMENTS for these traits, or TGBLAS_ROWS if they have no element type. */
constexpr int32_t tgblas_row_of(int32_t traits) {
    int32_t row = 0;
    while (row < TGBLAS_ROWS && !(traits >> row & 1)) row++;
    return row;
}

template <int32_t... sets> constexpr int32_t tgblas_rule(tgblas_type type) {
    const int32_t by_row[] = {sets...};
    return by_row[tgblas_row_of(type)];
}
#define TGBLAS_RULE_FOR(rule, type, ...) rule##_##type,
#define TGBLAS_RULE(rule, type)                                                                    \
    (tgblas_rule<TGBLAS_ELEMENTS(TGBLAS_RULE_FOR, rule) TGBLAS_ANYTHING>(type))

/* Always a valid row. Without an element type, an assertion elsewhere stops the compiler. */
constexpr int32_t tgblas_some_row(int32_t traits) { return tgblas_row_of(traits) % TGBLAS_ROWS; }
#define TGBLAS_FUNCTION_FOR(stem, type, T, suffix, ...) stem##suffix,
#define TGBLAS_BY_ROW(traits, stem)                                                                \
    tgblas_nth<tgblas_some_row(traits)>(TGBLAS_ELEMENTS(TGBLAS_FUNCTION_FOR, stem) 0)
template <int32_t traits> struct tgblas_viewed {
    static_assert(traits != 0, TGBLAS_NO_VIEW);
    static constexpr int32_t value = traits;
};
#define TGBLAS_DEFINE_DERIVER(suffix)
#define TGBLAS_DERIVE_FROM(A)                                                                      \
    TGBLAS_BY_ROW(tgblas_viewed<TGBLAS_OPERAND_TRAITS(A)>::value, tgblas_derive_)
#define TGBLAS_NEW_ARRAY_OF(T) TGBLAS_BY_ROW(tgblas_operand_traits<blas_array(T)>, tgblas_new_)
#define TGBLAS_VIEW_AT(p) TGBLAS_BY_ROW(TGBLAS_POINTEE(p), tgblas_typed_)

template <class tgblas_V> constexpr int32_t tgblas_number_traits() {
    return std::is_arithmetic_v<tgblas_V> || std::is_enum_v<tgblas_V> ? TGBLAS_REAL_NUMBER
           : tgblas_code<tgblas_V> & TGBLAS_COMPLEX_TYPES             ? TGBLAS_COMPLEX_NUMBER
                                                                      : 0;
}
constexpr int32_t tgblas_scalar_type(int32_t traits) {
    return traits & TGBLAS_POINTER_ARRAY ? 0 : traits & (TGBLAS_SDCZ_16 | TGBLAS_INT);
}
#define TGBLAS_SCALAR_TRAITS(v)                                                                    \
    (tgblas_number_traits<TGBLAS_DECAYED(v)>() | tgblas_scalar_type(TGBLAS_POINTEE(v)))
#define TGBLAS_COEFFICIENT_TRAITS(v)                                                               \
    (tgblas_number_traits<TGBLAS_DECAYED(v)>() | TGBLAS_ELEMENT_TYPE(v))

/* `value` and `pointer` are tgblas_value and tgblas_pointer, which are not declared yet. */
template <class tgblas_Value, class tgblas_Pointer, class tgblas_V>
auto tgblas_to_scalar([[maybe_unused]] tgblas_Value value, [[maybe_unused]] tgblas_Pointer pointer,
                      [[maybe_unused]] const tgblas_V &v) {
    using tgblas_T = std::decay_t<const tgblas_V &>;
    if constexpr (std::is_pointer_v<tgblas_T>) {
        return pointer(tgblas_pointee<tgblas_T>() & TGBLAS_TYPES, v);
    } else if constexpr ((tgblas_code<tgblas_T> & TGBLAS_CZ) != 0) {
        const tgblas_number number = tgblas_load(tgblas_code<tgblas_T>, &v, 0);
        return value(TGBLAS_Z, number.re, number.im);
    } else if constexpr (tgblas_number_traits<tgblas_T>() != 0) {
        return value(TGBLAS_D, static_cast<double>(v), 0);
    } else {
        return value(TGBLAS_D, 0, 0); /* an assertion has failed, or the branch is not taken */
    }
}
#define TGBLAS_TO_SCALAR(v) tgblas_to_scalar(tgblas_value, tgblas_pointer, v)

/* Both branches of TGBLAS_BY_VIEWED must compile for any argument, so these accept anything. */
template <class tgblas_V> const void *tgblas_anchor_of([[maybe_unused]] const tgblas_V &v) {
    if constexpr (tgblas_operand_traits<tgblas_V> != 0)
        return v.tgblas_anchor;
    else
        return nullptr;
}
template <class tgblas_V> void *tgblas_address_in([[maybe_unused]] tgblas_V &&v) {
    if constexpr (std::is_convertible_v<tgblas_V, void *>)
        return v;
    else
        return nullptr;
}
#define TGBLAS_BY_VIEWED(v, wrap, otherwise)                                                       \
    (TGBLAS_ELEMENT_TYPE(v) != 0                                                                   \
         ? wrap(tgblas_ref_to(TGBLAS_OPERAND_TRAITS(v), tgblas_anchor_of(v)))                      \
         : (otherwise))
#define TGBLAS_TO_COEFFICIENT(v)                                                                   \
    TGBLAS_BY_VIEWED(v, tgblas_coefficient_on_device,                                              \
                     tgblas_coefficient_by_value(TGBLAS_TO_SCALAR(v)))
#define TGBLAS_TO_RESULT(r)                                                                        \
    TGBLAS_BY_VIEWED(r, , tgblas_ref_to_host(TGBLAS_TYPE(r), tgblas_address_in(r)))

template <class tgblas_Make, class tgblas_V>
auto tgblas_to_argument(tgblas_Make make, const char *name, int32_t traits, const tgblas_V &v) {
    using tgblas_T = std::decay_t<const tgblas_V &>;
    if constexpr (tgblas_operand_traits<tgblas_V> != 0) {
        return make(name, traits, reinterpret_cast<uintptr_t>(v.tgblas_anchor), 0, 0);
    } else if constexpr (std::is_pointer_v<tgblas_T>) {
        return make(name, traits | TGBLAS_POINTER, reinterpret_cast<uintptr_t>(v), 0, 0);
    } else if constexpr (std::is_integral_v<tgblas_T> || std::is_enum_v<tgblas_T>) {
        return make(name, +TGBLAS_INT64 | TGBLAS_REAL_NUMBER, static_cast<uint64_t>(v),
                    static_cast<double>(v), 0);
    } else if constexpr (std::is_floating_point_v<tgblas_T>) {
        return make(name, +TGBLAS_D | TGBLAS_REAL_NUMBER, 0, static_cast<double>(v), 0);
    } else {
        const tgblas_number z = tgblas_load(tgblas_code<tgblas_T>, &v, 0);
        return make(name, +TGBLAS_Z | TGBLAS_COMPLEX_NUMBER, 0, z.re, z.im);
    }
}
#define TGBLAS_TO_ARGUMENT(name, v)                                                                \
    tgblas_to_argument(tgblas_argument_of, name, TGBLAS_OPERAND_TRAITS(v) | TGBLAS_POINTEE(v), v)

#endif
