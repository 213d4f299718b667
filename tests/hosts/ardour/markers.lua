-- SPDX-License-Identifier: GPL-3.0-or-later
-- Usage: ardour7-lua markers.lua PROJECT STEP...
-- Performs the steps at 100 BPM, and writes the range markers to markers.tsv: start and end in seconds, and name.
local steps = {}

local function get_track() return Session:route_by_name("vox") end

local function list_range_markers()
  local markers = {}
  for location in Session:locations():list():iter() do
    if location:is_range_marker() then table.insert(markers, location) end
  end
  table.sort(markers, function(a, b) return a:start():samples() < b:start():samples() end)
  return markers
end

local function set_tempo(bpm)
  local map = Temporal.TempoMap.write_copy()
  map:set_tempo(Temporal.Tempo(bpm, bpm, 4), Temporal.timepos_t(0))
  Temporal.TempoMap.update(map)
  assert(math.abs(Temporal.TempoMap.read():quarters_per_minute_at(Temporal.timepos_t(1000)) - bpm) < 0.01)
end

function steps.tempo(bpm) set_tempo(tonumber(bpm)) end

function steps.insert(preset)
  local processor = ARDOUR.LuaAPI.new_plugin(Session, "urn:voxlime:mono", ARDOUR.PluginType.LV2, "")
  assert(get_track():add_processor_by_index(processor, 0, nil, true) == 0)
  local plugin = processor:to_insert():plugin(0)
  assert(plugin:load_preset(plugin:preset_by_label(preset)))
  sleep(0.5) -- Ardour applies the port values in its next cycle.
  assert(Session:save_state("", false, false, false, false, false) == 0)
end

function steps.bounce()
  local track = get_track()
  local last = Session:current_end_sample()
  assert(not track:to_track():bounce_range(0, last, ARDOUR.InterThreadInfo(), track:nth_plugin(0), true, "out"):isnil())
end

-- Runs the installed action as Ardour does: from its factory's bytecode alone.
function steps.mark(log)
  local script = setmetatable({ardour = function() end}, {__index = _ENV})
  assert(loadfile(ARDOUR.user_config_directory(-1) .. "/scripts/voxlime_mark_regions.lua", "t", script))()
  local factory = load(string.dump(script.factory, true), nil, nil, _ENV)
  factory({log = log ~= "" and log or script.action_params().log.default})()
end

function steps.move_first()
  local marker = list_range_markers()[1]
  marker:set_start(Temporal.timepos_t(marker:start():samples() + Session:nominal_sample_rate() // 4), false)
end

AudioEngine:set_backend("None (Dummy)", "", "")
assert(load_session(arg[1], "project"))
set_tempo(100)
for index = 2, #arg do
  local name, argument = arg[index]:match("^([^=]*)=?(.*)")
  steps[name](argument)
end
local file, rate = assert(io.open("markers.tsv", "w")), Session:nominal_sample_rate()
for _, marker in ipairs(list_range_markers()) do
  file:write(string.format("%.3f\t%.3f\t%s\n", marker:start():samples() / rate, marker:_end():samples() / rate, marker:name()))
end
file:close()
collectgarbage()
close_session()
