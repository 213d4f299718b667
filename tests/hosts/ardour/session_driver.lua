-- SPDX-License-Identifier: GPL-3.0-or-later
-- What a user does in Ardour, for the scenarios. Ardour frees a plugin only when Lua holds no reference to it, so
-- plugins go by their number on the track, from 0.
local driver = {}
local UI = ARDOUR.TransportRequestSource.TRS_UI

local track_name = "vox"

local function track() return Session:route_by_name(track_name) end
local function processor(slot) return track():nth_plugin(slot or 0) end
local function plugin(slot) return processor(slot):to_insert():plugin(0) end

function driver.wait_until(what, condition)
  local deadline = os.time() + tonumber(os.getenv("TIMEOUT_SECONDS"))
  while not condition() do
    assert(os.time() < deadline, "timed out waiting for " .. what)
    sleep(0.02)
  end
end

function driver.start_engine()
  AudioEngine:set_backend("None (Dummy)", "", "")
  AudioEngine:set_buffer_size(1024)
end

function driver.open(directory)
  load_session(directory, "project")
  assert(Session, "the project did not load")
  for route in Session:get_tracks():iter() do
    route:panner_shell():set_bypassed(true) -- It would take 3 dB off.
  end
end

function driver.select_track(name) track_name = name end

local function connect_send(source, input)
  local send = ARDOUR.LuaAPI.new_send(Session, source, source:amp())
  local output = send:to_ioprocessor():output()
  for port = 0, input:n_ports():n_audio() - 1 do
    assert(input:connect(input:audio(port), output:audio(0):name(), nil) == 0)
    driver.wait_until("the send's connection", function() return input:audio(port):connected() end)
  end
  send:to_ioprocessor():activate()
end

-- As the pin manager does: feeds the side chain from a send on the other track, whose fader is then closed.
-- With `advance`, the send passes through a bus whose plugin is declared to have that latency, in samples.
function driver.connect_sidechain(source_name, advance)
  local insert, source = processor():to_insert(), Session:route_by_name(source_name)
  if insert:sidechain_input():isnil() then assert(track():add_sidechain(processor())) end
  source:gain_control():set_value(0, PBD.GroupControlDisposition.NoGroup)
  if not advance then return connect_send(source, insert:sidechain_input()) end
  local bus = Session:new_audio_route(1, 1, nil, 1, "key", ARDOUR.PresentationInfo.Flag.AudioBus,
    ARDOUR.PresentationInfo.max_order):front()
  local placeholder = ARDOUR.LuaAPI.new_plugin(Session, "urn:voxlime:mono", ARDOUR.PluginType.LV2, "")
  assert(bus:add_processor_by_index(placeholder, 0, nil, true) == 0)
  placeholder:to_latent():set_user_latency(advance)
  bus:gain_control():set_value(0, PBD.GroupControlDisposition.NoGroup)
  connect_send(source, bus:input())
  connect_send(bus, insert:sidechain_input())
end

function driver.save() assert(Session:save_state("", false, false, false, false, false) == 0) end

function driver.close()
  collectgarbage()
  close_session()
end

function driver.add(uri)
  local added = ARDOUR.LuaAPI.new_plugin(Session, uri, ARDOUR.PluginType.LV2, "")
  assert(not added:isnil(), "Ardour does not find " .. uri)
  assert(track():add_processor_by_index(added, 0, nil, true) == 0)
end

function driver.remove(slot)
  assert(track():remove_processor(processor(slot), nil, true) == 0)
  collectgarbage()
end

function driver.load_preset(label) assert(plugin():load_preset(plugin():preset_by_label(label)), label) end

-- Ardour numbers the control ports alone.
local function control(name, slot)
  local owner, number = plugin(slot), 0
  for port = 0, owner:parameter_count() - 1 do
    if owner:parameter_is_control(port) then
      if owner:parameter_label(port) == name then return number end
      number = number + 1
    end
  end
  error("no port is called " .. name)
end

function driver.get(name, slot) return (ARDOUR.LuaAPI.get_processor_param(processor(slot), control(name, slot))) end

function driver.set(name, value)
  assert(ARDOUR.LuaAPI.set_processor_param(processor(), control(name), value))
  driver.wait_until(name .. " to change", function() return driver.get(name) == value end)
end

function driver.latency() return processor():signal_latency() end
function driver.enable(on) processor():to_insert():enable(on) end
function driver.activate(on) if on then processor():activate() else processor():deactivate() end end

function driver.seconds() return Session:transport_sample() / Session:nominal_sample_rate() end

function driver.roll()
  Session:request_roll(UI)
  driver.wait_until("the transport to roll", function() return Session:transport_rolling() end)
end

function driver.roll_until(seconds)
  driver.wait_until(seconds .. " s", function() return driver.seconds() >= seconds end)
end

function driver.stop()
  Session:request_stop(false, false, UI)
  driver.wait_until("the transport to stop", function() return Session:transport_stopped() end)
end

function driver.locate(seconds)
  local sample = math.floor(seconds * Session:nominal_sample_rate())
  Session:request_locate(sample, false, ARDOUR.LocateTransportDisposition.RollIfAppropriate, UI)
  driver.wait_until("the locate", function() return math.abs(driver.seconds() - seconds) < 0.5 end)
end

function driver.loop() Session:request_play_loop(true, false) end

-- Waits for the probability to move, as it does with each decision.
function driver.wait_for_decision(slot)
  local before = driver.get("Probability", slot)
  driver.wait_until("a decision", function() return driver.get("Probability", slot) ~= before end)
end

-- Writes export/out.wav in the project.
function driver.export()
  local export = Session:simple_export()
  export:set_name("out")
  export:set_range(0, Session:current_end_sample())
  assert(export:set_preset("11111111-1111-4111-8111-111111111111"))
  assert(export:run_export())
end

function driver.bounce()
  local last = Session:current_end_sample()
  assert(not track():to_track():bounce_range(0, last, ARDOUR.InterThreadInfo(), processor(), true, "out"):isnil())
end

return driver
