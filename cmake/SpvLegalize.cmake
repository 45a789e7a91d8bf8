# spv_legalize(NAME INPUTS a.spv b.spv OUTPUT_DIR DIR [OPTIONS ...])
#
# Adds the target NAME, built by default, which makes DIR/a.spv and DIR/b.spv. Each is made again only when
# its input, the options or the tool change. A relative input is a generated file or one in the source
# folder; a relative DIR is in the build folder.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(spv_legalize name)
    cmake_parse_arguments(arg "" OUTPUT_DIR "INPUTS;OPTIONS" ${ARGN})
    if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_INPUTS OR NOT DEFINED arg_OUTPUT_DIR)
        message(FATAL_ERROR "usage: spv_legalize(${name} INPUTS FILE... OUTPUT_DIR DIR [OPTIONS FLAG...])")
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

    set(outputs "")
    foreach(input IN LISTS arg_INPUTS)
        if(NOT input MATCHES "^\\$<")
            cmake_path(ABSOLUTE_PATH input NORMALIZE OUTPUT_VARIABLE in_source)
            get_property(generated_in_source SOURCE "${in_source}" PROPERTY GENERATED)
            if(EXISTS "${in_source}" OR generated_in_source)
                set(input "${in_source}")
            else()
                cmake_path(ABSOLUTE_PATH input BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
            endif()
        endif()

        cmake_path(GET input FILENAME file)
        cmake_path(APPEND arg_OUTPUT_DIR "${file}" OUTPUT_VARIABLE output)
        if(output IN_LIST outputs)
            message(FATAL_ERROR "spv_legalize(${name}): two inputs would be written to ${output}")
        elseif(output STREQUAL input)
            message(FATAL_ERROR "spv_legalize(${name}): ${input} would be its own output; choose another OUTPUT_DIR")
        endif()
        list(APPEND outputs "${output}")

        add_custom_command(OUTPUT "${output}"
            COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_OUTPUT_DIR}"
            COMMAND spv-legalize::spv-legalize ${arg_OPTIONS} "${input}" -o "${output}"
            DEPENDS "${input}" spv-legalize::spv-legalize
            COMMENT "Legalizing ${file}"
            COMMAND_EXPAND_LISTS VERBATIM)
    endforeach()
    add_custom_target(${name} ALL DEPENDS ${outputs})
endfunction()

cmake_policy(POP)
