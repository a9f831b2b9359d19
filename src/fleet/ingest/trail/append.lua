-- ARGV: packed fixes. Returns the time, and what `buffer_trail` does.

return { now_us, buffer_trail(ARGV[1]) }
