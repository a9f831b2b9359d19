-- Reads the riders whose ids are in ARGV.

add_riders(ARGV)
return reply
