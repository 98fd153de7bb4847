-- The server's time in microseconds, as digits and as a number.
local clock = call('TIME')
local time = clock[1] .. string.sub('00000' .. clock[2], -6)
local micros = tonumber(time)
