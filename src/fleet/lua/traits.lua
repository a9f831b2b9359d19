-- Who has each rare vehicle or tag, so that a search for one need not read every rider in range.
--
-- A field of TRAITS lists its riders, each followed by a comma, until there are too many. From then on it is COMMON.

local COMMON, LONGEST_LIST = '*', 8192

-- By trait: the riders who now have it (true) or no longer do (false).
local trait_changes = {}

local function change_traits(id, old_profile, new_profile)
  local old, new = string.sub(old_profile, 6, -2), string.sub(new_profile, 6, -2)
  for has, traits in ipairs(old ~= new and { old, new } or {}) do
    for trait in each(traits) do
      trait_changes[trait] = trait_changes[trait] or {}
      trait_changes[trait][id] = has == 2
    end
  end
end

local function save_traits()
  for trait, changes in pairs(trait_changes) do
    local before, riders = redis.call('HGET', TRAITS, trait) or '', {}
    if before ~= COMMON then
      for id in each(before) do
        riders[#riders + 1] = changes[id] == nil and id or nil
      end
      for id, has in pairs(changes) do
        riders[#riders + 1] = has and id or nil
      end
      local list = table.concat(riders, ',') .. ','
      if #riders == 0 then
        redis.call('HDEL', TRAITS, trait)
      else
        redis.call('HSET', TRAITS, trait, #list > LONGEST_LIST and COMMON or list)
      end
    end
  end
end
