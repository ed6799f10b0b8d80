# shellcheck shell=bash
# Short runs of the example workunits, for the scripts that compare two builds' bytes.

# run_both_jobs WORKUNITS FOLDER SIMD COMMAND...: fills a new FOLDER with the output files of
# `COMMAND nbody ...` and `COMMAND separation ...`, on the CPU.
run_both_jobs() (
    local workunits=$1 folder=$2 simd=$3 command=("${@:4}")
    rm -rf "$folder"
    mkdir -p "$folder"
    cd "$folder" || exit
    cp "$workunits"/* .

    # job NAME APPLICATION ARGUMENT...
    job() {
        "${command[@]}" "$2" --backend cpu --simd "$simd" --result "$1.result" "${@:3}" >log 2>&1 ||
            die "$1 failed: $(<log)"
    }
    local dwarf=(-np 7 -p 0.1 1.0 0.2 0.2 12.0 0.2 400)
    local stripe=(-f -a mock_stripe.lua -s mock_stripe_stars.txt)
    # A coarse grid, on which an emulated processor can afford the direct integral.
    echo 'for _, a in ipairs(area) do a.r_steps, a.mu_steps, a.nu_steps = 14, 16, 8 end' >>mock_stripe.lua

    job data nbody -f dwarf_lmc.lua -z data.hist --seed 2 "${dwarf[@]}"
    job dwarf nbody -f dwarf_lmc.lua -h data.hist -z dwarf.hist -o dwarf.bodies.txt --seed 1 "${dwarf[@]}"
    job isochrone nbody -f lua_potential.lua -o isochrone.bodies.txt --seed 1
    job fast separation "${stripe[@]}" -o fast.stars.txt --seed 1
    job direct separation "${stripe[@]}" --integral direct

    rm log
    for input in "$workunits"/*; do rm "${input##*/}"; done
)
