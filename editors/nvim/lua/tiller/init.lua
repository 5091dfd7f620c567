-- `:Tiller` and the Lua interface. All proving is the server's.

local M = {}

local COMMANDS = {
  cancel = 'tiller.cancel',
  fill = 'tiller.fill',
  init = 'tiller.init',
  model = 'tiller.model',
  nonneg = 'tiller.certificate',
  search = 'tiller.search',
  stock = 'tiller.stockCertificate',
}

--- Those that need no server.
local OWN = {
  answer = require('tiller.messages').answer,
  messages = require('tiller.messages').messages,
}

---@param typed string
---@return string[]
function M.subcommands(typed)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, vim.tbl_keys(vim.tbl_extend('error', COMMANDS, OWN)))
  table.sort(names)
  return names
end

--- Starts a subcommand of `:Tiller` at the cursor.
---@param name string
function M.run(name)
  local command = COMMANDS[vim.trim(name)]
  local client = vim.lsp.get_clients({ name = 'tiller' })[1]
  if OWN[vim.trim(name)] then
    OWN[vim.trim(name)]()
  elseif not command then
    local known = table.concat(M.subcommands(''), ', ')
    vim.notify(('tiller has no command "%s": try %s'):format(name, known), vim.log.levels.ERROR)
  elseif not client then
    local remedy = 'open a Lean file, or see :checkhealth tiller'
    vim.notify('tiller is not running: ' .. remedy, vim.log.levels.ERROR)
  else
    local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
    client:exec_cmd({ title = name, command = command, arguments = { cursor } }, { bufnr = 0 })
  end
end

--- Adds to the settings, which have the tables of the configuration file. They apply at once.
---@param settings? table
function M.setup(settings)
  vim.lsp.config('tiller', { settings = { tiller = settings or {} } })
  for _, client in ipairs(vim.lsp.get_clients({ name = 'tiller', _uninitialized = true })) do
    client.settings = vim.lsp.config.tiller.settings
    if client.initialized then
      client:notify('workspace/didChangeConfiguration', { settings = client.settings })
    end
  end
end

M.accept = require('tiller.ghost_text').accept

return M
