-- SPDX-License-Identifier: GPL-3.0-or-later
ardour {
  ["type"] = "EditorAction",
  name = "Voxlime: mark voice regions",
  license = "GPL-3.0-or-later",
  author = "Voxlime",
  description = [[Adds a range marker for each voice region of the newest Voxlime log, at any tempo.]],
}

function action_params()
  return {log = {title = "Log: newest, ask, or the path of a .jsonl file", default = "newest"}}
end

-- Ardour stores only this function's bytecode, so it must contain everything that it calls.
function factory(params)
  local TITLE = "Voxlime: mark voice regions"
  local LABELS_TIMEOUT_SECONDS = 5

  local function quote_for_shell(text) return "'" .. text:gsub("'", "'\\''") .. "'" end

  local function run_command(command)
    local pipe = assert(io.popen(command))
    local output = pipe:read("a")
    pipe:close()
    return output
  end

  -- Calls `visit` with each Voxlime detector in the session.
  local function for_each_detector(visit)
    for route in Session:get_routes():iter() do
      local index = 0
      while not route:nth_plugin(index):isnil() do
        local insert = route:nth_plugin(index):to_insert()
        local uri = insert:plugin(0):unique_id()
        if uri == "urn:voxlime:mono" or uri == "urn:voxlime:stereo" then visit(insert) end
        index = index + 1
      end
    end
  end

  -- Returns the default log directory and those that the session's plugins use, as shell words.
  local function list_log_directories()
    local default = os.getenv("VOXLIME_LOG_DIR") or ""
    local words = {quote_for_shell(default ~= "" and default or (os.getenv("HOME") or "") .. "/Voxlime")}
    if ARDOUR.LuaAPI.get_plugin_insert_property then
      for_each_detector(function(insert)
        local directory = ARDOUR.LuaAPI.get_plugin_insert_property(insert, "urn:voxlime:ns#logFolder")
        if directory and directory:sub(1, 1) == "/" then table.insert(words, quote_for_shell(directory)) end
      end)
    end
    -- Ardour 7's Lua cannot read a plugin's property, so the saved plugin states are searched too.
    local states = run_command("cat " .. quote_for_shell(Session:path()) .. "/plugins/*/*/state.ttl 2>/dev/null")
    for literal in states:gmatch('urn:voxlime:ns#logFolder> "+(/[^\n]-)"+ ?;?\n') do
      table.insert(words, quote_for_shell((literal:gsub("\\(.)", "%1"))))
    end
    return table.concat(words, " ")
  end

  local function find_newest_log()
    local command = "find -H " .. list_log_directories() ..
      " -maxdepth 1 -type f -name '*.jsonl' -printf '%T@ %p\\0' 2>/dev/null | LC_ALL=C sort -znr"
    local path = run_command(command):match("^%S+ ([^\0]+)")
    return path or error("No log was found. Enable Write log in the plugin, then bounce, export or play.", 0)
  end

  -- Returns nil if the user cancels.
  local function choose_log()
    local choice = params and params.log or "newest"
    if choice ~= "ask" then return choice == "newest" and find_newest_log() or choice end
    local answer = LuaDialog.Dialog(TITLE, {{type = "file", key = "path", title = "Voxlime log (.jsonl)"}}):run()
    return answer and answer.path
  end

  -- The plugin writes the label file when the pass ends, which can be just after a bounce returns.
  local function read_labels(path)
    local deadline = os.time() + LABELS_TIMEOUT_SECONDS
    local file = io.open(path)
    while not file and os.time() < deadline do
      ARDOUR.LuaAPI.usleep(100000)
      file = io.open(path)
    end
    if not file then error(path .. " does not exist. If the transport is rolling, stop it first.", 0) end
    local text, labels = file:read("a"), {}
    file:close()
    for line in text:gmatch("[^\r\n]+") do
      local start, finish, name = line:match("^([%d.]+)\t([%d.]+)\t(.*)")
      start, finish = tonumber(start or ""), tonumber(finish or "")
      if start and finish then
        if finish > start then table.insert(labels, {start = start, finish = finish, name = name}) end
      elseif line:sub(1, 1) ~= "\\" then -- Audacity puts a label's frequency range on such a line.
        error(path .. ": expected start, end and name, separated by tabs, got: " .. line:sub(1, 60), 0)
      end
    end
    return labels
  end

  -- Returns the times of the log's first and last records, in seconds.
  local function read_log_span(path)
    local file, first, last = assert(io.open(path)), nil, nil
    for line in file:lines() do
      last = tonumber(line:match('"time":([-+%d.e]+)') or "") or last
      first = first or last
    end
    file:close()
    if not first then error(path .. " is not a Voxlime log.", 0) end
    return first, last
  end

  -- Returns the track's label from a plugin log's name, or the song's name from a log of `voxlime analyze`.
  local function get_source_name(stem)
    local name = stem:match("[^/]*$"):gsub("%-?%d%d%d%d%-%d%d%-%d%d%-%d+%-%d+", ""):gsub("^voxlime%-?", "")
    return name == "" and "Voxlime" or name
  end

  local function format_time(sample)
    local hundredths = math.floor(sample * 100 / Session:nominal_sample_rate() + 0.5)
    return string.format("%d:%02d.%02d", hundredths // 6000, hundredths // 100 % 60, hundredths % 100)
  end

  -- A marker's name ends with its range, so one that the user has moved or renamed no longer matches.
  local function format_suffix(source, start, finish)
    return string.format(" (%s, %s-%s)", source, format_time(start), format_time(finish))
  end

  local function convert_to_samples(seconds) return math.floor(seconds * Session:nominal_sample_rate() + 0.5) end

  -- Removes this action's unedited markers for `source` that overlap the samples from `first` to `last`.
  local function remove_earlier_markers(source, first, last)
    for location in Session:locations():list():iter() do
      local start, finish = location:start():samples(), location:_end():samples()
      local suffix = format_suffix(source, start, finish)
      if location:is_range_marker() and not location:locked() and location:name():sub(-#suffix) == suffix and
          start < last and finish > first then
        Session:locations():remove(location)
      end
    end
  end

  local function mark_regions()
    if not io then error("This action reads files. Disable Ardour's option sandbox-all-lua-scripts.", 0) end
    local path = choose_log()
    if not path then return end
    local stem = path:gsub("%.jsonl$", ""):gsub("%.labels%.txt$", "")
    read_log_span(stem .. ".jsonl") -- Fails early for a file that is not a log.
    local labels, source = read_labels(stem .. ".labels.txt"), get_source_name(stem)
    local first, last = read_log_span(stem .. ".jsonl")
    remove_earlier_markers(source, convert_to_samples(first), convert_to_samples(last))
    for _, label in ipairs(labels) do
      -- Positions in samples are in Ardour's audio time domain, which is independent of the tempo map.
      local start, finish = convert_to_samples(label.start), convert_to_samples(label.finish)
      local location = Session:locations():add_range(Temporal.timepos_t(start), Temporal.timepos_t(finish))
      location:set_name(label.name .. format_suffix(source, start, finish))
    end
    if #labels == 0 then error(path .. " has no voice regions.", 0) end
  end

  -- Ardour unassigns an action that raises an error.
  return function()
    local succeeded, message = pcall(mark_regions)
    if succeeded then return end
    print(TITLE .. ": " .. tostring(message))
    if LuaDialog then
      LuaDialog.Message(TITLE, tostring(message), LuaDialog.MessageType.Info, LuaDialog.ButtonType.Close):run()
    end
  end
end
