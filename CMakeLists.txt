# Builds the C core two ways. Under Emscripten it gives tensordict.wasm; with any other compiler it
# gives a native library, the C tests and, on request, the fuzzers.
cmake_minimum_required(VERSION 3.20)
project(tensordict C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Integer math wraps, as it does in torch.
set_source_files_properties(src/kernels/formulas.c PROPERTIES COMPILE_FLAGS -fwrapv)
add_compile_options(-Wall -Wextra)
# Every engine must give the same results. So no build uses fast-math or relaxed SIMD, and a native
# one must not fuse a multiplication with an addition, which wasm never does.
add_compile_options(-ffp-contract=off)
include_directories(src)

option(TD_SANITIZE "Build natively with AddressSanitizer and UBSan" ON)
option(TD_FUZZ "Build tests/c/fuzz/*.c with libFuzzer (needs Clang)" OFF)
option(TD_COVERAGE "Record source coverage (needs Clang)" OFF)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)

if(EMSCRIPTEN)
  set(stack_bytes 262144)

  file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS bindings/*.c)
  add_executable(linked ${core_sources} ${binding_sources})
  set_target_properties(linked PROPERTIES SUFFIX .wasm)
  target_include_directories(linked PRIVATE bindings)
  target_compile_definitions(linked PRIVATE NDEBUG)
  target_compile_options(linked PRIVATE -flto -msimd128 -mnontrapping-fptoint)

  # The module is inlined into a bundle, so its size counts. The kernels are built for speed. The
  # folders that small ops and batches pass through strike a balance, and the rest, which only
  # arrange calls to those, are as small as can be.
  function(optimise_folders level)
    foreach(folder IN LISTS ARGN)
      file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
      set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${level};-fno-vectorize")
    endforeach()
  endfunction()
  target_compile_options(linked PRIVATE -Oz -fno-unroll-loops)
  optimise_folders(-Os base memory tree engine batch)
  optimise_folders(-O2 kernels audio)

  # Most loops run over a few dimensions, so only those that ask by a pragma are unrolled or turned
  # into vector code. From one file to another, only tiny functions are inlined.
  target_link_options(linked PRIVATE -mllvm=-vectorize-loops=false -mllvm=-inline-threshold=10)

  # Only bulk.c has bulk-memory instructions, and it says why.
  target_compile_options(linked PRIVATE -mno-bulk-memory -mno-bulk-memory-opt)
  set_source_files_properties(bindings/bulk.c
    PROPERTIES COMPILE_OPTIONS "-fno-lto;-fno-builtin;-mbulk-memory;-mbulk-memory-opt")

  foreach(setting LLVM_ROOT BINARYEN_ROOT)
    execute_process(COMMAND "${EMSCRIPTEN_ROOT_PATH}/em-config${EMCC_SUFFIX}" ${setting}
      OUTPUT_VARIABLE ${setting} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endforeach()

  # Linking with wasm-ld itself leaves out Emscripten's start-up code and its allocator, so a call
  # to malloc or printf fails the link: the arena owns the heap, and the module imports nothing.
  # The stack lies first, so that overflowing it traps instead of overwriting data.
  find_program(WASM_LD wasm-ld HINTS "${LLVM_ROOT}" REQUIRED)
  set(CMAKE_C_LINK_EXECUTABLE "\"${WASM_LD}\" <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  target_link_options(linked PRIVATE
    --no-entry --stack-first -zstack-size=${stack_bytes} --max-memory=4294967296)

  # Loop strength reduction makes wasm larger and slower, so emcc turns it off too.
  target_link_options(linked PRIVATE -mllvm=-disable-lsr)

  # Only leaf routines such as memcmp come from these. This variant of libc is shipped prebuilt.
  execute_process(COMMAND "${EMSCRIPTEN_ROOT_PATH}/embuilder${EMCC_SUFFIX}"
    build libc-debug libcompiler_rt COMMAND_ERROR_IS_FATAL ANY)
  target_link_directories(linked PRIVATE "${EMSCRIPTEN_SYSROOT}/lib/wasm32-emscripten")
  target_link_libraries(linked PRIVATE c-debug compiler_rt)

  if(TD_COVERAGE)
    # There is no profiling runtime to link: scripts/lib/record-wasm-profile.js reads the counters.
    target_compile_options(linked PRIVATE -fno-lto -fprofile-instr-generate -fcoverage-mapping)
    target_link_options(linked PRIVATE --unresolved-symbols=ignore-all)
    foreach(section data cnts names)
      target_link_options(linked PRIVATE
        --export=__start___llvm_prf_${section} --export=__stop___llvm_prf_${section})
    endforeach()
    return()
  endif()

  # The lowest addresses are the far end of the stack, so they count as unused. Debugging data is
  # stripped first, because some passes do not run while it is there.
  find_program(WASM_OPT wasm-opt HINTS "${BINARYEN_ROOT}/bin" REQUIRED)
  add_custom_command(OUTPUT tensordict.wasm DEPENDS linked
    COMMAND ${WASM_OPT} $<TARGET_FILE:linked> -o tensordict.wasm --low-memory-unused
      --strip-debug --strip-producers --strip-target-features -Os --gufa -Os)
  add_custom_target(wasm ALL DEPENDS tensordict.wasm)
  return()
endif()

function(add_instrumentation)
  add_compile_options(${ARGV})
  add_link_options(${ARGV})
endfunction()

add_compile_options(-O1 -g -fno-omit-frame-pointer)
if(TD_SANITIZE)
  add_instrumentation(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
endif()
if(TD_FUZZ)
  add_instrumentation(-fsanitize=fuzzer-no-link)
endif()
if(TD_COVERAGE)
  add_instrumentation(-fprofile-instr-generate -fcoverage-mapping)
endif()

add_library(tensordict STATIC ${core_sources})
target_compile_definitions(tensordict PUBLIC TD_FAULT_INJECTION)
target_link_libraries(tensordict PUBLIC m)

file(GLOB support_sources CONFIGURE_DEPENDS tests/c/support/*.c)
function(add_test_program name source)
  add_executable(${name} ${source} ${support_sources})
  target_include_directories(${name} PRIVATE tests/c)
  target_link_libraries(${name} PRIVATE tensordict)
endfunction()

if(TD_FUZZ)
  file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/c/fuzz/*.c)
  foreach(source IN LISTS fuzzer_sources)
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
else()
  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/c/test_*.c)
  foreach(source IN LISTS test_sources)
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
