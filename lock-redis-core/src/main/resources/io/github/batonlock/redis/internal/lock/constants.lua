-- Goes in front of every script. KEYS[1] is the lock.
-- There is no "#!lua" line on purpose. With one, a server out of memory would refuse releases.

-- While a name is shared, its key holds a marker that starts with this, and holders.lua has the rest.
local MARKER = '\1shared:'

local LONGEST_OWNER = 255
local COUNTER_LIFE_MS = '2592000000' -- 30 days

-- The channel of a place that cannot be told of a grant, and asks for it often instead.
local POLLS = '-'

-- A field of the places that no owner id can be. It counts the grants in a row that nobody wanted.
local UNWANTED = '\1unwanted'
