-- What Lua takes from the C library besides mathematics: random numbers, and numbers and bytes as text.
for _, seed in ipairs{ 0, 1, 2 ^ 31 - 1 } do
    math.randomseed(seed)
    for _ = 1, 50 do print(("%.17g"):format(math.random()), math.random(2 ^ 31 - 1), math.random(-5, 5)) end
end

local zero = 0
local numbers = { 0, -zero, 1 / zero, -1 / zero, zero / zero, 0.5, 2.5, 0.125, 1e100, 2 ^ -1074, 2 ^ 1023, 999999.5 }
for _ = 1, 300 do numbers[#numbers + 1] = ldexp(2 * math.random() - 1, math.random(-1070, 1023)) end
for _ = 1, 300 do numbers[#numbers + 1] = math.random(-1e6, 1e6) / 2 ^ math.random(0, 12) end
for _, x in ipairs(numbers) do
    print(x, tonumber(("%.17g"):format(x)) == x)
    for format in ("%e %E %.0e %.30e %f %.0f %.2f %+12.3f %-12.1f| %g %G %.1g %.17g"):gmatch("%S+") do
        print(format:format(x))
    end
end

for _, n in ipairs{ 0, 7, -7, 2 ^ 31, -2 ^ 31 - 1, 2 ^ 40, 2 ^ 53, -2 ^ 62 } do
    print(("%d %i %5d %+.3d %-6d| %x %X %#o %u"):format(n, n, n, n, n, fabs(n), fabs(n), fabs(n), fabs(n)))
end
for word in ([[0x10 0x1p-3 0xffffffffff 1e400 1e-400 4.9e-324 2.4703282292062328e-324 9007199254740993
               1d3 .5 5. 1e +7 inf nan 0.1000000000000000055511151231257827 1,5]]):gmatch("%S+") do
    print(word, tonumber(word) and ("%.17g"):format(tonumber(word)))
end
print(tonumber("ffffffffff", 16), tonumber("zzzzzzzzz", 36), tonumber("-1", 2))

for code = 0, 255 do
    local byte, classes = string.char(code), ""
    for class in ("acdlpsuwx"):gmatch(".") do classes = classes .. (byte:find("%" .. class) and class or "-") end
    print(classes, byte:upper():byte(), byte:lower():byte(), byte < "a", ("%q"):format(byte))
end

-- Line ends and Ctrl-Z pass unchanged in both directions.
local file = assert(io.open("written", "w"))
file:write("a\nb\r\nc\26d ", 1e21, " ", 0.1, "\n")
file:close()
file = assert(io.open("written"))
print(("%q"):format(file:read(9)), file:read("*n", "*n"))

function makeContext() return NBodyCtx.create{ timeEvolve = 1, timestep = 1, eps2 = 1, criterion = "Exact" } end
function makePotential() return nil end
function makeBodies() return { Body.create(1, Vector.create(), Vector.create()) } end
