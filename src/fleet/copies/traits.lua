-- Who has each rare vehicle or tag, so that a search for one need not read every rider in range.
--
-- A trait's entry in TRAITS lists its riders, each followed by a comma, until there are too many. From then on the
-- trait is common, and its entry is just the time of its last change, until `reindex.lua` gives it a list again.

local GAINED, LOST = true, false

-- By trait, and then by rider: GAINED or LOST.
local trait_changes = {}

local function traits_of(profile)
  return string.sub(profile, TRAITS_IN_PROFILE_AT, -2)
end

local function note_traits(id, traits, change)
  for trait in each(traits) do
    trait_changes[trait] = trait_changes[trait] or {}
    trait_changes[trait][id] = change
  end
end

local function change_traits(id, old_profile, new_profile)
  local old, new = traits_of(old_profile), traits_of(new_profile)
  if old ~= new then
    note_traits(id, old, LOST)
    note_traits(id, new, GAINED)
  end
end

local function is_list(entry)
  return entry == '' or string.sub(entry, -1) == ','
end

local function list_after(entry, changes)
  local riders = {}
  for id in each(entry) do
    if changes[id] == nil then
      riders[#riders + 1] = id .. ','
    end
  end
  for id, change in pairs(changes) do
    if change == GAINED then
      riders[#riders + 1] = id .. ','
    end
  end
  return table.concat(riders)
end

local function save_traits()
  for trait, changes in pairs(trait_changes) do
    local entry = redis.call('HGET', TRAITS, trait) or ''
    local list = is_list(entry) and list_after(entry, changes)
    if list == '' then
      redis.call('HDEL', TRAITS, trait)
    elseif list and #list <= LONGEST_TRAIT_LIST then
      redis.call('HSET', TRAITS, trait, list)
    else
      redis.call('HSET', TRAITS, trait, time[1] .. '.' .. time[2])
    end
  end
end
