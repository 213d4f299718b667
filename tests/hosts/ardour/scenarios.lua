-- SPDX-License-Identifier: GPL-3.0-or-later
-- Usage: ardour7-lua scenarios.lua PROJECT SCENARIO [ARGUMENT...]
local driver = require("session_driver")
local directory = arg[1]
local MONO = "urn:voxlime:mono"
local scenarios = {}

function scenarios.create(rate, ...)
  create_session(directory, "project", tonumber(rate))
  for _, name in ipairs({"vox", ...}) do
    Session:new_audio_track(1, 2, nil, 1, name, ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true)
    driver.wait_until("the track's connections", function()
      return Session:route_by_name(name):output():audio(1):connected()
    end)
  end
  driver.save()
end

function scenarios.insert(uri, ...)
  driver.add(uri)
  for _, preset in ipairs({...}) do driver.load_preset(preset) end
  driver.save()
end

local function total_weight()
  local total = 0
  for i = 0, 23 do
    total = total + math.abs(driver.get(string.format("Weight %d (time %d, band %d)", i, i // 4 + 1, i % 4 + 1)))
  end
  return total
end

function scenarios.play()
  driver.add(MONO)
  driver.loop()
  driver.roll_until(2)
  driver.wait_for_decision()
  driver.wait_until("an explanation", function() return total_weight() > 0 and driver.get("Fit (R²)") > 0 end)
  assert(driver.get("Lag") > 0 and driver.get("Error") == 0 and driver.latency() == 0)
  driver.load_preset("Low CPU")
  assert(driver.get("Samples") == 256 and driver.get("Explain every") == 8)
  driver.wait_for_decision()
  driver.load_preset("Detailed")
  driver.wait_for_decision()
  assert(driver.get("Samples") == 4096 and driver.get("Error") == 0)
  driver.load_preset("Audition")
  driver.wait_until("latency", function() return driver.latency() > 0 end)
  driver.load_preset("Live monitor")
  driver.wait_until("no latency", function() return driver.latency() == 0 end)
end

-- The project is closed as soon as the render returns, as a user in a hurry would.
function scenarios.render(how, listen)
  driver.add(MONO)
  driver.set("Write log", 1)
  driver.set("Listen", tonumber(listen))
  driver.wait_until("the latency", function() return (driver.latency() > 0) == (listen ~= "0") end)
  driver[how]()
end

function scenarios.export() driver.export() end

function scenarios.locate_loop_and_bypass()
  driver.add(MONO)
  driver.set("Write log", 1)
  driver.locate(5)
  driver.roll()
  driver.roll_until(6)
  driver.loop()
  for _ = 1, 2 do
    driver.wait_until("the loop's end", function() return driver.seconds() > 2.5 and driver.seconds() < 4 end)
    driver.wait_until("the loop's start", function() return driver.seconds() < 2 end)
  end
  for _, switch in ipairs({driver.enable, driver.activate}) do
    switch(false)
    sleep(0.3)
    switch(true)
    driver.wait_for_decision()
  end
  assert(driver.get("Error") == 0)
  driver.stop()
end

-- With these settings the analysis thread is nearly always inside an explanation.
function scenarios.remove_while_explaining()
  driver.loop()
  for _ = 1, 3 do
    driver.add(MONO)
    driver.set("Samples", 65536)
    driver.set("Explain every", 1)
    driver.wait_for_decision()
    driver.remove()
  end
  assert(Session:transport_rolling())
end

function scenarios.many(count)
  for _ = 1, tonumber(count) do driver.add(MONO) end
  driver.loop()
  for slot = 0, tonumber(count) - 1 do driver.wait_for_decision(slot) end
  driver.stop()
end

function scenarios.tag()
  driver.add("urn:voxlime:tags")
  driver.roll()
  driver.wait_until("tags", function() return driver.get("Music judged") > 0 end)
  assert(driver.get("Error") == 0)
end

-- The ducker is on the track "music". The track "vox" feeds only its side chain.
function scenarios.duck(is_advanced)
  driver.select_track("music")
  driver.add("urn:voxlime:duck")
  driver.wait_until("the latency", function() return driver.latency() > 0 end)
  driver.connect_sidechain("vox", is_advanced and driver.latency())
  if is_advanced then driver.set("Key input", 3) end
  driver.roll()
  driver.wait_until("gain reduction", function() return driver.get("Gain reduction") == 12 end)
  assert(driver.get("Side chain in use") == 1 and driver.get("Live trigger in use") == (is_advanced and 0 or 1))
  driver.stop()
  driver.save()
  driver.export()
end

function scenarios.gate_bounce()
  driver.add("urn:voxlime:duck")
  driver.load_preset("Gate a vocal microphone")
  driver.wait_until("the latency", function() return driver.latency() > 0 end)
  driver.bounce()
  assert(driver.get("Error") == 0)
end

driver.start_engine()
if arg[2] ~= "create" then driver.open(directory) end
scenarios[arg[2]](table.unpack(arg, 3))
driver.close()
