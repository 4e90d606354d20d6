#include "compiler/ptx/table.hpp"

namespace polygpu::ptx {
namespace {

constexpr bool simulator_only = false;

// clang-format off
constexpr Choice all_choices[] = {
    {"integer",     "", "u16 u32 u64 s16 s32 s64"},
    {"any-integer", "", "u8 u16 u32 u64 s8 s16 s32 s64"},
    {"word",        "", "u32 s32"},
    {"long-word",   "", "u32 u64 s32 s64"},
    {"bits",        "", "b16 b32 b64"},
    {"real",        "", "f32 f64"},
    {"narrow",      "", "f16 bf16 f16x2 bf16x2"},
    {"any-real",    "", "f16 bf16 f32 f64"},
    {"scalar",      "", "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64"},
    {"stored",      "", "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"},
    {"atomic",      "", "b16 b32 b64 u32 u64 s32 s64 f16 bf16 f16x2 bf16x2 f32 f64"},

    {"sum",       "Operation", "add sub"},
    {"carried",   "Operation", "addc=add subc=sub"},
    {"basic",     "Operation", "add sub mul"},
    {"extreme",   "Operation", "min max"},
    {"logic",     "Operation", "and=and_ or=or_ xor=xor_"},
    {"reduction", "Operation", "add min max and=and_ or=or_ xor=xor_"},
    {"update",    "Operation", "add min max and=and_ or=or_ xor=xor_ inc dec exch"},
    {"tally",     "Operation", "popc=add and=and_ or=or_"},
    {"plus",      "Operation", "add"},
    {"video",     "Operation", "vadd=add vsub=sub vabsdiff=absdiff vmin=min vmax=max"},
    {"video-end", "Operation", "vmin=min vmax=max"},
    {"video-2",   "Operation", "vadd2=add vsub2=sub vabsdiff2=absdiff vmin2=min vmax2=max vavrg2=average"},
    {"video-4",   "Operation", "vadd4=add vsub4=sub vabsdiff4=absdiff vmin4=min vmax4=max vavrg4=average"},

    {"half",           "Part",        "lo hi"},
    {"part",           "Part",        "lo hi wide"},
    {"direction",      "Direction",   "l=left r=right"},
    {"video-shift",    "Direction",   "vshl=left vshr=right"},
    {"overflow",       "Overflow",    "clamp wrap"},
    {"permutation",    "Permutation", "f4e b4e rc8 ecl ecr rc16"},
    {"rounding",       "Rounding",    "rn rz rm rp"},
    {"nearest",        "Rounding",    "rn"},
    {"whole-rounding", "Rounding",    "rni=rn rzi=rz rmi=rm rpi=rp"},
    {"tf32-rounding",  "Rounding",    "rn rz rna"},
    {"approximation",  "Function",    "rcp sqrt rsqrt sin cos lg2 ex2 tanh"},
    {"class",          "Class",       "finite infinite number notanumber normal subnormal"},
    {"comparison",     "Comparison",  "eq ne lt le gt ge lo=lt ls=le hi=gt hs=ge equ neu ltu leu gtu geu num nan"},
    {"shuffle",        "Shuffle",     "up down bfly idx"},
    {"vote",           "Vote",        "all any uni ballot"},
    {"layout",         "Layout",      "row col"},

    {"space",  "Space", "global shared shared::cta=shared shared::cluster=shared local const=constant"},
    {"window", "Space", "global shared shared::cta=shared shared::cluster=shared local"},
    {"scope",  "Scope", "cta cluster=gpu gpu sys"},
    {"level",  "Scope", "cta gl=gpu sys"},
    {"order",  "Order", "relaxed acquire release acq_rel sc=acq_rel"},
    {"load",   "Order", "weak relaxed acquire volatile=volatile_ cv=volatile_ cg=past_l1"},
    {"store",  "Order", "weak relaxed release volatile=volatile_"},

    {"vector",   "Hint", "v2 v4 v8"},
    {"matrices", "Hint", "x1 x2 x4"},
    {"cache",    "Hint", "ca cg cs lu wb wt"},
    {"L1",       "Hint", "L1 L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate"},
    {"L2",       "Hint", "L2 L2::evict_normal L2::evict_unchanged L2::evict_first L2::evict_last"},
    {"prefetch", "Hint", "L2::64B L2::128B L2::256B"},
    {"barrier",  "Hint", "bar barrier"},
    {"wait",     "Hint", "test_wait try_wait"},
    {"policy",   "Hint", "fractional range cvt"},
    {"proxy",    "Hint", "alias async"},
    {"step",     "Hint", "launch_dependents wait"},
};

constexpr Form all_forms[] = {
    // ---- Integers
    {"<sum> sat? <integer>|u16x2|s16x2",      "d, a, b",    "integer_sum"},
    {"mul <part> <integer>",                  "d, a, b",    "product"},
    {"mad <part> sat? <integer>",             "d, a, b, c", "product_plus"},
    {"mul24 <half> <word>",                   "d, a, b",    "product_24"},
    {"mad24 <half> sat? <word>",              "d, a, b, c", "product_24_plus"},
    {"sad <integer>",                         "d, a, b, c", "distance_plus"},
    {"div <integer>",                         "d, a, b",    "integer_quotient"},
    {"rem <integer>",                         "d, a, b",    "integer_remainder"},
    {"abs s16|s32|s64",                       "d, a",       "integer_magnitude"},
    {"neg s16|s32|s64",                       "d, a",       "integer_negative"},
    {"<extreme> relu? <integer>|u16x2|s16x2", "d, a, b",    "integer_extreme"},
    {"dp4a <word> <word>",                    "d, a, b, c", "dot_of_4"},
    {"dp2a <half> <word> <word>",             "d, a, b, c", "dot_of_2"},

    // ---- With the carry flag
    {"<sum> cc <long-word>",        "d, a, b",    "sum_to_carry"},
    {"<carried> cc? <long-word>",   "d, a, b",    "sum_with_carry"},
    {"mad cc <half> <long-word>",   "d, a, b, c", "product_plus_to_carry"},
    {"madc cc? <half> <long-word>", "d, a, b, c", "product_plus_with_carry"},

    // ---- Bits
    {"<logic> <bits>|pred",            "d, a, b",       "logic"},
    {"not <bits>|pred",                "d, a",          "complement"},
    {"cnot <bits>",                    "d, a",          "is_zero"},
    {"lop3 b32",                       "d, a, b, c, t", "logic_by_table"},
    {"shl <bits>",                     "d, a, b",       "shifted_left"},
    {"shr <bits>|<integer>",           "d, a, b",       "shifted_right"},
    {"shf <direction> <overflow> b32", "d, a, b, c",    "funnel_shifted"},
    {"popc b32|b64",                   "d, a",          "bit_count"},
    {"clz b32|b64",                    "d, a",          "leading_zeros"},
    {"bfind shiftamt? <long-word>",    "d, a",          "leading_bit"},
    {"fns b32",                        "d, a, b, c",    "nth_bit"},
    {"brev b32|b64",                   "d, a",          "reversed_bits"},
    {"bfe <long-word>",                "d, a, b, c",    "extracted_field"},
    {"bfi b32|b64",                    "d, a, b, c, e", "inserted_field"},
    {"szext <overflow> <word>",        "d, a, b",       "extended_field"},
    {"bmsk <overflow> b32",            "d, a, b",       "field_mask"},
    {"prmt <permutation>? b32",        "d, a, b, c",    "permuted_bytes"},

    // ---- Video instructions. What a GPU gives for .min and .max after a sum is not what PTX says.
    {"<video-end> <word> <word> <word> sat? <extreme>",              "d, a.part, b.part, c",  "video"},
    {"<video> <word> <word> <word> sat? <plus>?",                    "d, a.part, b.part, c?", "video"},
    {"<video-shift> <word> <word> u32 sat? <overflow> <plus>?",      "d, a.part, b.part, c?", "video_shift"},
    {"vset <word> <word> <comparison> <plus>?",                      "d, a.part, b.part, c?", "video_test"},
    {"<video-2> <word> <word> <word> sat? add?",                     "d, a, b, c",            "video_of_2"},
    {"<video-4> <word> <word> <word> sat? add?",                     "d, a, b, c",            "video_of_4"},
    {"vset2 <word> <word> <comparison> add?",                        "d, a, b, c",            "video_test_of_2"},
    {"vset4 <word> <word> <comparison> add?",                        "d, a, b, c",            "video_test_of_4"},

    // ---- Floating point
    {"<basic> <rounding>? ftz? sat? <real>",              "d, a, b",    "basic"},
    {"<basic> <nearest>? ftz? sat? <narrow>",             "d, a, b",    "basic"},
    {"fma <rounding> ftz? sat? relu? <real>",             "d, a, b, c", "fused"},
    {"fma <nearest> ftz? sat? relu? <narrow>",            "d, a, b, c", "fused"},
    {"mad <rounding> ftz? sat? <real>",                   "d, a, b, c", "multiply_add"},
    {"div approx ftz? f32",                               "d, a, b",    "approximate_quotient"},
    {"div <rounding>? ~full ftz? <real>",                 "d, a, b",    "quotient"},
    {"rcp <rounding> ftz? <real>",                        "d, a",       "reciprocal"},
    {"sqrt <rounding> ftz? <real>",                       "d, a",       "square_root"},
    {"<approximation> approx ftz? <real>|<narrow>",       "d, a",       "approximate"},
    {"abs ftz? <real>|<narrow>",                          "d, a",       "magnitude"},
    {"neg ftz? <real>|<narrow>",                          "d, a",       "negative"},
    {"copysign <real>",                                   "d, a, b",    "with_sign_of_first"},
    {"<extreme> ftz? NaN? xorsign? abs? <real>|<narrow>", "d, a, b",    "extreme"},
    {"testp <class> <real>",                              "d, a",       "is_of_class"},

    // ---- Comparisons
    {"setp <comparison> <logic>? ftz? <scalar>|<narrow>",                      "d|p, a, b, c?", "compared"},
    {"set <comparison> <logic>? ftz? <word>|u16|s16|f32|<narrow> <scalar>|<narrow>", "d, a, b, c?", "truth_value"},
    {"selp <scalar>",                                                          "d, a, b, c",    "selected"},
    {"slct ftz? <scalar> s32|f32",                                             "d, a, b, c",    "selected_by_sign"},

    // ---- Moves and conversions
    {"mov <vector> <scalar>",                                            "{d}, {a}",   "moved_vector"},
    {"mov <scalar>|pred",                                                "d, a",       "moved"},
    {"mov <bits>",                                                       "d, {a}",     "packed"},
    {"mov <bits>",                                                       "{d}, a",     "unpacked"},
    {"cvt sat? <any-integer> <any-integer>",                             "d, a",       "integer_from_integer"},
    {"cvt <whole-rounding> ftz? ~sat <any-integer> <any-real>",          "d, a",       "integer_from_real"},
    {"cvt <whole-rounding> ftz? sat? <any-real> <any-real>",             "d, a",       "whole_real"},
    {"cvt <rounding>? ftz? sat? relu? satfinite? <any-real> <any-real>|<any-integer>", "d, a", "real_from"},
    {"cvt <rounding> relu? satfinite? f16x2|bf16x2 f32",                 "d, a, b",    "pair_from_reals"},
    {"cvt <tf32-rounding> relu? satfinite? tf32 f32",                    "d, a",       "tf32_from_real"},
    {"cvt rn satfinite relu? e4m3x2|e5m2x2 f32",                         "d, a, b",    "bytes_from_reals"},
    {"cvt rn satfinite relu? e4m3x2|e5m2x2 f16x2",                       "d, a",       "bytes_from_pair"},
    {"cvt rn relu? f16x2 e4m3x2|e5m2x2",                                 "d, a",       "pair_from_bytes"},
    {"cvt pack sat u16|s16|u8|s8|u4|s4|u2|s2 s32 ~b32",                  "d, a, b, c?", "packed_saturated"},

    // ---- Memory. The last operand that may be left out is a cache policy.
    {"cvta to <space> u64",    "d, a", "from_generic"},
    {"cvta <space> u64",       "d, a", "to_generic"},
    {"isspacep <window>",      "d, a", "is_in"},
    {"ld <load>? <scope>? <space>? ~mmio ~nc ~<cache> ~<L1> ~<L2> ~L2::cache_hint ~<prefetch> ~<vector> <stored>",
                               "{d}, [a], b?", "load"},
    {"ldu ~global ~<vector> <stored>", "{d}, [a]", "load_uniform"},
    {"st <store>? <scope>? <space>? ~mmio ~<cache> ~<L1> ~<L2> ~L2::cache_hint ~<vector> <stored>",
                               "[a], {b}, c?", "store"},
    {"atom cas <order>? <scope>? <space>? <bits>", "d, [a], b, c", "compare_and_swap"},
    {"atom <update> <order>? <scope>? <space>? ~noftz ~L2::cache_hint ~<vector> <atomic>", "{d}, [a], {b}, c?", "fetch_and_update"},
    {"red <update> <order>? <scope>? <space>? ~noftz ~L2::cache_hint ~<vector> <atomic>",  "[a], {b}, c?",      "update"},
    {"membar <level>",         "",     "memory_barrier"},
    {"fence ~mbarrier_init ~<order> <scope>", "", "memory_barrier"},

    // ---- Asynchronous copies
    {"cp async ~<cache> <space> global ~<prefetch> L2::cache_hint", "[a], [b], n, p",     "start_copy_with_policy"},
    {"cp async ~<cache> <space> global ~<prefetch> ~L2::cache_hint", "[a], [b], n, s?, p?", "start_copy"},
    {"cp async commit_group",                                       "",                   "commit_copies"},
    {"cp async wait_group",                                         "n",                  "wait_for_copies"},
    {"cp async wait_all",                                           "",                   "wait_for_all_copies"},
    {"cp async mbarrier arrive noinc? <space>? ~b64",               "[a]",                "arrive_after_copies"},
    {"cp async bulk <space> <space> mbarrier::complete_tx::bytes ~L2::cache_hint", "[a], [b], n, [m], p?", "copy_in_bulk_and_count"},
    {"cp async bulk <space> <space> bulk_group ~L2::cache_hint",    "[a], [b], n, p?",    "copy_in_bulk"},
    {"cp async bulk commit_group",                                  "",                   "ignore"},
    {"cp async bulk wait_group ~read",                              "n",                  "ignore"},

    // ---- Barriers
    {"bar warp sync",                                 "m",          "warp_barrier"},
    {"<barrier> ~cta sync ~aligned",                  "a",          "wait_for_block"},
    {"<barrier> ~cta sync ~aligned",                  "a, n",       "wait_at_barrier",   simulator_only},
    {"<barrier> ~cta arrive ~aligned",                "a, n",       "arrive_at_barrier", simulator_only},
    {"<barrier> ~cta red <tally> ~aligned u32|pred",  "d, a, c",    "tally_of_block"},
    {"<barrier> ~cta red <tally> ~aligned u32|pred",  "d, a, n, c", "tally_at_barrier",  simulator_only},
    {"mbarrier init <space>? ~b64",                   "[a], n",     "mbarrier_init"},
    {"mbarrier inval <space>? ~b64",                  "[a]",        "mbarrier_invalidate"},
    {"mbarrier arrive expect_tx? ~noComplete ~<order> ~<scope> <space>? ~b64",      "d, [a], n?", "mbarrier_arrive"},
    {"mbarrier arrive_drop expect_tx? ~noComplete ~<order> ~<scope> <space>? ~b64", "d, [a], n?", "mbarrier_arrive_and_drop"},
    {"mbarrier expect_tx ~relaxed ~<scope> <space>? ~b64",     "[a], n",        "mbarrier_expect_bytes"},
    {"mbarrier complete_tx ~relaxed ~<scope> <space>? ~b64",   "[a], n",        "mbarrier_complete_bytes"},
    {"mbarrier <wait> parity? ~<order> ~<scope> <space>? ~b64", "d, [a], s, t?", "mbarrier_has_passed"},
    {"mbarrier pending_count ~b64",                            "d, s",          "mbarrier_pending_count"},

    // ---- Warps
    {"shfl sync <shuffle> b32",           "d|p, a, b, c, m", "shuffled"},
    {"vote sync <vote> pred|b32",         "d, a, m",         "voted"},
    {"match any sync b32|b64",            "d, a, m",         "lanes_with_same"},
    {"match all sync b32|b64",            "d|p, a, m",       "lanes_if_all_same"},
    {"redux sync <reduction> <word>|b32", "d, a, m",         "reduced"},
    {"elect sync",                        "d|p, m",          "elected"},
    {"activemask ~b32",                   "d",               "active_lanes"},

    // ---- Matrices
    {"ldmatrix sync aligned m8n8 ~<matrices> trans? <space>? ~b16", "{d}, [a]", "load_matrices"},
    {"stmatrix sync aligned m8n8 ~<matrices> trans? <space>? ~b16", "[a], {b}", "store_matrices"},
    {"movmatrix sync aligned m8n8 trans ~b16",                      "d, a",     "transposed"},
    {"mma sync aligned m8n8k4 <layout> <layout> f16 f16 f16 f16",          "{d4}, {a2}, {b2}, {c4}", "four_products"},
    {"mma sync aligned m8n8k4 <layout> <layout> f32 f16 f16 f32",          "{d8}, {a2}, {b2}, {c8}", "four_products"},
    {"mma sync aligned row col m16n8k8 f16 f16 f16 f16",                   "{d2}, {a2}, {b1}, {c2}", "real_product"},
    {"mma sync aligned row col m16n8k16 f16 f16 f16 f16",                  "{d2}, {a4}, {b2}, {c2}", "real_product"},
    {"mma sync aligned row col m16n8k32 f16 e4m3|e5m2 e4m3|e5m2 f16",      "{d2}, {a4}, {b2}, {c2}", "real_product"},
    {"mma sync aligned row col m16n8k8 f32 f16|bf16 f16|bf16 f32",         "{d4}, {a2}, {b1}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k16 f32 f16|bf16 f16|bf16 f32",        "{d4}, {a4}, {b2}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k4 f32 tf32 tf32 f32",                 "{d4}, {a2}, {b1}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k8 f32 tf32 tf32 f32",                 "{d4}, {a4}, {b2}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k16 f32 e4m3|e5m2 e4m3|e5m2 f32",      "{d4}, {a2}, {b1}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k32 f32 e4m3|e5m2 e4m3|e5m2 f32",      "{d4}, {a4}, {b2}, {c4}", "real_product"},
    {"mma sync aligned row col m8n8k4 ~rn f64 f64 f64 f64",                "{d2}, {a1}, {b1}, {c2}", "real_product"},
    {"mma sync aligned row col m16n8k4 ~rn f64 f64 f64 f64",               "{d4}, {a2}, {b1}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k8 ~rn f64 f64 f64 f64",               "{d4}, {a4}, {b2}, {c4}", "real_product"},
    {"mma sync aligned row col m16n8k16 ~rn f64 f64 f64 f64",              "{d4}, {a8}, {b4}, {c4}", "real_product"},
    {"mma sync aligned row col m8n8k16 satfinite? s32 u8|s8 u8|s8 s32",    "{d2}, {a1}, {b1}, {c2}", "integer_product"},
    {"mma sync aligned row col m16n8k16 satfinite? s32 u8|s8 u8|s8 s32",   "{d4}, {a2}, {b1}, {c4}", "integer_product"},
    {"mma sync aligned row col m16n8k32 satfinite? s32 u8|s8 u8|s8 s32",   "{d4}, {a4}, {b2}, {c4}", "integer_product"},
    {"mma sync aligned row col m8n8k32 satfinite? s32 u4|s4 u4|s4 s32",    "{d2}, {a1}, {b1}, {c2}", "integer_product"},
    {"mma sync aligned row col m16n8k32 satfinite? s32 u4|s4 u4|s4 s32",   "{d4}, {a2}, {b1}, {c4}", "integer_product"},
    {"mma sync aligned row col m16n8k64 satfinite? s32 u4|s4 u4|s4 s32",   "{d4}, {a4}, {b2}, {c4}", "integer_product"},
    {"mma sync aligned row col m8n8k128 ~s32 ~b1 ~b1 ~s32 <logic> popc",   "{d2}, {a1}, {b1}, {c2}", "bit_product"},
    {"mma sync aligned row col m16n8k128 ~s32 ~b1 ~b1 ~s32 <logic> popc",  "{d4}, {a2}, {b1}, {c4}", "bit_product"},
    {"mma sync aligned row col m16n8k256 ~s32 ~b1 ~b1 ~s32 <logic> popc",  "{d4}, {a4}, {b2}, {c4}", "bit_product"},

    // ---- Control. Branches need no function.
    {"nanosleep ~u32", "n", "sleep_for"},
    {"trap",           "",  "trap"},
    {"brkpt",          "",  "trap"},
    {"exit",           "",  "exit_thread", simulator_only},

    // ---- What only guides NVIDIA's caches, schedulers and profiler
    {"prefetch ~<space> ~<L1> ~<L2>",            "[a]",             "ignore"},
    {"cp async bulk prefetch L2 global ~L2::cache_hint", "[a], n, p?", "ignore"},
    {"prefetchu L1",                             "[a]",             "ignore"},
    {"applypriority ~global ~<L2>",              "[a], n",          "ignore"},
    {"discard ~global L2",                       "[a], n",          "ignore"},
    {"createpolicy range ~global ~<L2> ~<L2> ~b64", "d, [a], n, m", "ignore"},
    {"createpolicy ~<policy> ~<L2> ~<L2> ~b64",  "d, a?",           "ignore"},
    {"fence proxy ~<proxy> ~<space>",            "",                "ignore"},
    {"griddepcontrol ~<step>",                   "",                "ignore"},
    {"pmevent ~mask",                            "n",               "ignore"},
};

constexpr bool with_axes = true, without_axes = false;

constexpr SpecialRegister all_special_registers[] = {
    {"%tid",               "thread_index", with_axes},
    {"%ntid",              "block_size",   with_axes},
    {"%ctaid",             "block_index",  with_axes},
    {"%nctaid",            "grid_size",    with_axes},
    {"WARP_SZ",            "lanes_in_warp"},
    {"%laneid",            "own_lane"},
    {"%warpid",            "own_warp"},
    {"%nwarpid",           "most_warps"},
    {"%lanemask_eq",       "own_lane_bit"},
    {"%lanemask_lt",       "lanes_before"},
    {"%lanemask_le",       "lanes_up_to_own"},
    {"%lanemask_gt",       "lanes_after"},
    {"%lanemask_ge",       "lanes_from_own"},
    {"%smid",              "compute_unit"},
    {"%nsmid",             "compute_unit_count", without_axes, simulator_only},
    {"%dynamic_smem_size", "dynamic_shared_size"},
    {"%clock",             "low_word_of_clock"},
    {"%clock_hi",          "high_word_of_clock"},
    {"%clock64",           "whole_clock"},
    // A simulated device's clock counts nanoseconds.
    {"%globaltimer",       "whole_clock",        without_axes, simulator_only},
    {"%globaltimer_lo",    "low_word_of_clock",  without_axes, simulator_only},
    {"%globaltimer_hi",    "high_word_of_clock", without_axes, simulator_only},
};
// clang-format on

}  // namespace

std::span<const Choice> choices() { return all_choices; }
std::span<const Form> forms() { return all_forms; }
std::span<const SpecialRegister> special_registers() { return all_special_registers; }

}  // namespace polygpu::ptx
