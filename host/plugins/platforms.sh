# What each engine's `build` shares. It is sourced, with `here` set to that engine's folder.
# shellcheck shell=bash
# shellcheck source=run
source "${here:?}/../../../run"

# Builds for Linux and Windows, with these options for CMake, and installs both in a project.
build_into() {
    local project platform folder cross=()
    project=$(realpath "$1")
    install_missing gcc libc6-dev make cmake gcc-mingw-w64-x86-64-win32
    for platform in linux windows; do
        folder=$root/build-plugins/$(basename "$here")-$platform
        [ $platform = linux ] ||
            cross=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc)
        quietly cmake -S "$here" -B "$folder" -DCMAKE_BUILD_TYPE=Release "${cross[@]}" "${@:2}"
        quietly cmake --build "$folder" --parallel "$(getconf _NPROCESSORS_ONLN)"
        quietly cmake --install "$folder" --prefix "$project" --strip
    done
}
