# The checker. Files with device code are compiled as for the thread sanitizer, whose hooks are then ours.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(thread|address)")
  message(FATAL_ERROR "POLYGPU_CHECK cannot be combined with the thread or the address sanitizer")
endif()

foreach(name IN ITEMS
    access_list actor actor_atomics atomic_hooks block_order cccl_habits findings guesses happens_before hooks openmp
    regions reports runtime shadow sites sync_objects threads undefined unwritten_reads vector_clock)
  target_sources(polygpu PRIVATE backends/sim/check/${name}.cpp)
  # Each access of the program's passes through these, whatever the build type.
  set_property(SOURCE backends/sim/check/${name}.cpp APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-semantic-interposition)
endforeach()
set_property(SOURCE backends/sim/check/sites.cpp APPEND PROPERTY COMPILE_DEFINITIONS "POLYGPU_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# The library's own frames need their lines in a report, but not their variables.
target_compile_options(polygpu PRIVATE -g1)

# The functions of the C library that threads.cpp defines in its place.
set(interposed_thread_functions
  pthread_barrier_wait pthread_cond_clockwait pthread_cond_timedwait pthread_cond_wait pthread_create pthread_join
  pthread_mutex_clocklock pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_trylock pthread_mutex_unlock
  pthread_once pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_rwlock_rdlock pthread_rwlock_timedrdlock
  pthread_rwlock_timedwrlock pthread_rwlock_tryrdlock pthread_rwlock_trywrlock pthread_rwlock_unlock
  pthread_rwlock_wrlock pthread_spin_lock pthread_spin_trylock pthread_spin_unlock sem_clockwait sem_post
  sem_timedwait sem_trywait sem_wait)
