// The calls that make, change and measure plans.
#include "compat/fft/plans.hpp"

#include <cufft.h>

#include <array>
#include <map>
#include <mutex>

#include "compat/fft/calls.hpp"

namespace polygpu::port::fft {
namespace {

/// No handle is given out twice, so that the use of a destroyed plan is always found.
struct PlanTable {
  backend::PrivateMutex mutex;  ///< Guards the rest.
  std::map<cufftHandle, Plan> plans;
  cufftHandle last_handle = 0;
};

PlanTable& plan_table() {
  static auto& table = *new PlanTable;  // The destructor of a global may still destroy its plan.
  return table;
}

template <class Function>
auto with_table(Function function) {
  const backend::Unobserved unobserved;
  PlanTable& table = plan_table();
  const std::scoped_lock lock(table.mutex);
  return function(table);
}

template <class Function>
auto with_plan(cufftHandle handle, Function function) {
  return with_table([&](PlanTable& table) {
    const auto found = table.plans.find(handle);
    require(found != table.plans.end(), CUFFT_INVALID_PLAN);
    return function(found->second);
  });
}

cufftHandle add(Plan plan) {
  return with_table([&](PlanTable& table) {
    return table.plans.emplace(++table.last_handle, std::move(plan)).first->first;
  });
}

// What the calls' arguments describe. Each is a function that gives the Problem, since that may fail.

template <std::size_t Rank>
auto simple(std::array<int, Rank> lengths, cufftType type, int batch = 1) {
  return [=] { return Problem(Rank, lengths.data(), {}, {}, element_types(type), batch); };
}

template <class Integer, class... Types>
auto many(int rank, const Integer* lengths, Embedding<Integer> in, Embedding<Integer> out, Integer batch,
          Types... types) {
  return [=] { return Problem(rank, lengths, in, out, element_types(types...), batch); };
}

// What the four families of calls do with it.

void give_problem(Plan& plan, Problem problem) {
  require(!plan.transform, CUFFT_INVALID_PLAN, "this plan has been made already");
  plan.work_bytes = problem.work_bytes();
  plan.transform = std::make_shared<Transform>(std::move(problem));
}

cufftResult create_and_make(const char* routine, cufftHandle* handle, auto describe) {
  return run(routine, [&] {
    output(handle) = 0;
    Plan plan;
    give_problem(plan, describe());
    *handle = add(std::move(plan));
  });
}

cufftResult make(const char* routine, cufftHandle handle, std::size_t* work_bytes, auto describe) {
  return run(routine, [&] {
    with_plan(handle, [&](Plan& plan) {
      std::size_t& bytes = output(work_bytes);
      give_problem(plan, describe());
      bytes = plan.work_bytes;
    });
  });
}

cufftResult estimate(const char* routine, std::size_t* work_bytes, auto describe) {
  return run(routine, [&] { output(work_bytes) = describe().work_bytes(); });
}

cufftResult get_size(const char* routine, cufftHandle handle, std::size_t* work_bytes, auto describe) {
  return run(routine,
             [&] { output(work_bytes) = with_plan(handle, [&](Plan&) { return describe().work_bytes(); }); });
}

}  // namespace

Plan made_plan(cufftHandle handle) {
  return with_plan(handle, [](const Plan& plan) {
    require(plan.transform != nullptr, CUFFT_INVALID_PLAN);
    return plan;
  });
}

cufftResult cufftGetVersion(int* version) {
  return run(__func__, [&] { output(version) = CUFFT_VERSION; });
}

cufftResult cufftGetProperty(libraryPropertyType property, int* value) {
  return run(__func__, [&] {
    constexpr std::array parts{CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
    require(static_cast<std::size_t>(property) < parts.size(), CUFFT_INVALID_TYPE);
    output(value) = parts[property];
  });
}

cufftResult cufftCreate(cufftHandle* plan) {
  return run(__func__, [&] {
    cufftHandle& handle = output(plan);
    handle = add({});
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  constexpr cufftHandle no_plan = -1;
  return run(__func__, [&] {
    with_table([&](PlanTable& table) {
      require(plan == no_plan || table.plans.erase(plan) == 1, CUFFT_INVALID_PLAN);
    });
  });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return run(__func__, [&] { with_plan(plan, [&](Plan& found) { found.stream = stream; }); });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int is_automatic) {
  return run(__func__, [&] {
    with_plan(plan, [&](Plan& found) {
      if (!found.transform) found.allocates_work_area = is_automatic != 0;  // Afterwards it is too late.
    });
  });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* work_area) {
  return run(__func__, [&] { with_plan(plan, [&](Plan& found) { found.work_area = work_area; }); });
}

cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy, std::size_t*) {
  return run(__func__, [&] {
    with_plan(plan, [&](Plan& found) {
      require(found.transform != nullptr, CUFFT_INVALID_PLAN);
      require(policy == CUFFT_WORKAREA_MINIMAL, CUFFT_INVALID_PLAN,
              "the only policy is CUFFT_WORKAREA_MINIMAL");
      found.work_bytes = 0;
    });
  });
}

cufftResult cufftGetSize(cufftHandle plan, std::size_t* work_bytes) {
  return run(__func__, [&] { output(work_bytes) = made_plan(plan).work_bytes; });
}

cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  return create_and_make(__func__, plan, simple<1>({nx}, type, batch));
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return create_and_make(__func__, plan, simple<2>({nx, ny}, type));
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return create_and_make(__func__, plan, simple<3>({nx, ny, nz}, type));
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* lengths, int* in_embed, int in_stride,
                          int in_distance, int* out_embed, int out_stride, int out_distance, cufftType type,
                          int batch) {
  return create_and_make(__func__, plan,
                         many(rank, lengths, {in_embed, in_stride, in_distance},
                              {out_embed, out_stride, out_distance}, batch, type));
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, std::size_t* work_bytes) {
  return make(__func__, plan, work_bytes, simple<1>({nx}, type, batch));
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, std::size_t* work_bytes) {
  return make(__func__, plan, work_bytes, simple<2>({nx, ny}, type));
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                            std::size_t* work_bytes) {
  return make(__func__, plan, work_bytes, simple<3>({nx, ny, nz}, type));
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* lengths, int* in_embed, int in_stride,
                              int in_distance, int* out_embed, int out_stride, int out_distance,
                              cufftType type, int batch, std::size_t* work_bytes) {
  return make(__func__, plan, work_bytes,
              many(rank, lengths, {in_embed, in_stride, in_distance}, {out_embed, out_stride, out_distance},
                   batch, type));
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                                long long in_stride, long long in_distance, long long* out_embed,
                                long long out_stride, long long out_distance, cufftType type, long long batch,
                                std::size_t* work_bytes) {
  return make(__func__, plan, work_bytes,
              many(rank, lengths, {in_embed, in_stride, in_distance}, {out_embed, out_stride, out_distance},
                   batch, type));
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                                long long in_stride, long long in_distance, cudaDataType in_type,
                                long long* out_embed, long long out_stride, long long out_distance,
                                cudaDataType out_type, long long batch, std::size_t* work_bytes,
                                cudaDataType execution_type) {
  return make(__func__, plan, work_bytes,
              many(rank, lengths, {in_embed, in_stride, in_distance}, {out_embed, out_stride, out_distance},
                   batch, in_type, out_type, execution_type));
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, std::size_t* work_bytes) {
  return estimate(__func__, work_bytes, simple<1>({nx}, type, batch));
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, std::size_t* work_bytes) {
  return estimate(__func__, work_bytes, simple<2>({nx, ny}, type));
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, std::size_t* work_bytes) {
  return estimate(__func__, work_bytes, simple<3>({nx, ny, nz}, type));
}

cufftResult cufftEstimateMany(int rank, int* lengths, int* in_embed, int in_stride, int in_distance,
                              int* out_embed, int out_stride, int out_distance, cufftType type, int batch,
                              std::size_t* work_bytes) {
  return estimate(__func__, work_bytes,
                  many(rank, lengths, {in_embed, in_stride, in_distance},
                       {out_embed, out_stride, out_distance}, batch, type));
}

cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, std::size_t* work_bytes) {
  return get_size(__func__, plan, work_bytes, simple<1>({nx}, type, batch));
}

cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, std::size_t* work_bytes) {
  return get_size(__func__, plan, work_bytes, simple<2>({nx, ny}, type));
}

cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                           std::size_t* work_bytes) {
  return get_size(__func__, plan, work_bytes, simple<3>({nx, ny, nz}, type));
}

cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* lengths, int* in_embed, int in_stride,
                             int in_distance, int* out_embed, int out_stride, int out_distance,
                             cufftType type, int batch, std::size_t* work_bytes) {
  return get_size(__func__, plan, work_bytes,
                  many(rank, lengths, {in_embed, in_stride, in_distance},
                       {out_embed, out_stride, out_distance}, batch, type));
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                               long long in_stride, long long in_distance, long long* out_embed,
                               long long out_stride, long long out_distance, cufftType type, long long batch,
                               std::size_t* work_bytes) {
  return get_size(__func__, plan, work_bytes,
                  many(rank, lengths, {in_embed, in_stride, in_distance},
                       {out_embed, out_stride, out_distance}, batch, type));
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                               long long in_stride, long long in_distance, cudaDataType in_type,
                               long long* out_embed, long long out_stride, long long out_distance,
                               cudaDataType out_type, long long batch, std::size_t* work_bytes,
                               cudaDataType execution_type) {
  return get_size(__func__, plan, work_bytes,
                  many(rank, lengths, {in_embed, in_stride, in_distance},
                       {out_embed, out_stride, out_distance}, batch, in_type, out_type, execution_type));
}

}  // namespace polygpu::port::fft
