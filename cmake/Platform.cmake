# What differs between compilers and systems: flags, the target spv-legalize-platform, and these functions.
#
#   spv_legalize_include_first(TARGET SCOPE HEADER)    includes the header before each source
#   spv_legalize_export_only(TARGET NAME...)           gives a shared library these exports, and no other
#   spv_legalize_make_program(TARGET)                  gives an executable its entry point: see platform/process.h

# Constant folding must round as the shader would, with every compiler: no fused multiply-add.
if(MSVC)
    # 4146, 4244, 4267: conversions that GCC's -Wall takes as well. 4200: a flexible array member.
    add_compile_options(/W3 /wd4146 /wd4244 /wd4267 /wd4200 /utf-8 /fp:precise $<$<BOOL:${SPV_LEGALIZE_WERROR}>:/WX>)
    add_compile_options($<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
    add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -ffp-contract=off
                        $<$<BOOL:${SPV_LEGALIZE_WERROR}>:-Werror>)
endif()
if(SPV_LEGALIZE_SANITIZE)
    add_compile_options(-fsanitize=${SPV_LEGALIZE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SPV_LEGALIZE_SANITIZE})
endif()
if(MINGW)
    # C99's printf and strtod, and programs that need no DLL of the compiler's.
    add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
    add_link_options(-static)
endif()

# Only src/platform/ sees more of the system than ISO C.
if(WIN32)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
    set(platform_dir ${PROJECT_SOURCE_DIR}/src/platform/windows)
    set(platform_definitions WIN32_LEAN_AND_MEAN)
else()
    set(platform_dir ${PROJECT_SOURCE_DIR}/src/platform/posix)
    set(platform_definitions _GNU_SOURCE _DARWIN_C_SOURCE)
endif()
file(GLOB sources CONFIGURE_DEPENDS ${platform_dir}/*.c)
set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS "${platform_definitions}")

# runtime.c is part of the library instead.
list(FILTER sources EXCLUDE REGEX "/(main|runtime)\\.c$")
add_library(spv-legalize-platform STATIC ${sources})
set_target_properties(spv-legalize-platform PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(spv-legalize-platform PUBLIC ${PROJECT_SOURCE_DIR}/src)
if(NOT WIN32)
    find_package(Threads REQUIRED)
    target_link_libraries(spv-legalize-platform PUBLIC Threads::Threads)
endif()

add_library(spv-legalize-main OBJECT ${platform_dir}/main.c)
target_link_libraries(spv-legalize-main PUBLIC spv-legalize-platform)

function(spv_legalize_include_first target scope header)
    if(MSVC)
        target_compile_options(${target} ${scope} "/FI${header}")
    else()
        target_compile_options(${target} ${scope} "SHELL:-include \"${header}\"")
    endif()
endfunction()

# macOS needs no list beyond the symbols' visibility: it binds each name to one library, so none can clash.
function(spv_legalize_export_only target)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${target}-exports)
    if(WIN32)
        list(JOIN ARGN "\n" names)
        file(CONFIGURE OUTPUT ${file}.def CONTENT "EXPORTS\n${names}\n")
        target_sources(${target} PRIVATE ${file}.def)
    elseif(NOT APPLE)
        file(CONFIGURE OUTPUT ${file} CONTENT "{ global: ${ARGN}; local: *; };\n")
        target_link_options(${target} PRIVATE "LINKER:--version-script=${file}")
        set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${file})
    endif()
endfunction()

function(spv_legalize_make_program target)
    target_link_libraries(${target} PRIVATE spv-legalize-main)
    # The main thread gets THREAD_STACK_BYTES too, as it has on Linux and macOS.
    if(MINGW)
        target_link_options(${target} PRIVATE -municode LINKER:--stack,8388608)
    elseif(WIN32)
        target_link_options(${target} PRIVATE LINKER:/STACK:8388608)
    endif()
    # Windows looks for a DLL beside the program.
    if(WIN32 AND SPV_LEGALIZE_SPIRV_TOOLS_IS_SHARED)
        add_custom_command(TARGET ${target} POST_BUILD
            COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:${SPV_LEGALIZE_SPIRV_TOOLS}> $<TARGET_FILE_DIR:${target}>
            VERBATIM)
    endif()
endfunction()
