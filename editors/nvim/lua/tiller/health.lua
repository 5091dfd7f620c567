-- `:checkhealth tiller`: what `tiller doctor` says of the project of the file last in view.

local M = {}

local REPORTERS = { ok = vim.health.ok, note = vim.health.info, error = vim.health.error }

---@return string
local function folder()
  local parent = vim.fn.expand('#:p:h')
  return vim.fn.isdirectory(parent) == 1 and parent or vim.fn.getcwd()
end

function M.check()
  vim.health.start('tiller')
  if vim.fn.has('nvim-0.12') == 0 then
    return vim.health.error('Neovim is too old', 'Install Neovim 0.12 or later.')
  end
  local program = vim.lsp.config.tiller.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(
      ('`%s` was not found'):format(program),
      'Put it on the PATH, or give its path: see :help tiller-program'
    )
  end
  local doctor = vim.system({ program, 'doctor', '--json', folder() }, { text = true }):wait()
  if doctor.stdout == '' then
    return vim.health.error('`tiller doctor` failed: ' .. doctor.stderr)
  end
  for line in vim.gsplit(doctor.stdout, '\n', { trimempty = true }) do
    local check = vim.json.decode(line)
    REPORTERS[check.status](('%s: %s'):format(check.subject, check.message))
  end
  if not vim.lsp.is_enabled('tiller') then
    vim.health.warn('The server is turned off', "Call vim.lsp.enable('tiller').")
  end
end

return M
