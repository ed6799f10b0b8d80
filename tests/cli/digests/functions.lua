-- Prints every digit of each elementary function, over arguments of many sizes.
local prng = DSFMT.create(1)
local function argument() return ldexp(prng:random(-1, 1), floor(prng:random(-12, 12))) end

for name in ([[sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log10 sinpi cospi]]):gmatch("%S+") do
    for _ = 1, 500 do print(name, ("%.17g"):format(_G[name](argument()))) end
end
for name in ("pow hypot atan2"):gmatch("%S+") do
    for _ = 1, 500 do print(name, ("%.17g"):format(_G[name](fabs(argument()), argument()))) end
end

function makeContext() return NBodyCtx.create{ timeEvolve = 1, timestep = 1, eps2 = 1, criterion = "Exact" } end
function makePotential() return nil end
function makeBodies() return { Body.create(1, Vector.create(), Vector.create()) } end
