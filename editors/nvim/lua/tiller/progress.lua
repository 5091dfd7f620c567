-- Shows the server's progress in the message area.

local M = {}

---@param args vim.api.keyset.create_autocmd.callback_args
function M.LspProgress(args)
  local token, value = args.data.params.token, args.data.params.value
  local is_over = value.kind == 'end'
  local room = vim.v.echospace - #value.title - #': 100% '
  local message = require('tiller.messages').fitted(value.message or '', room, '…')
  -- One of Neovim's progress messages always has a percentage, so it must wait for a real one.
  if not is_over and (value.percentage or 0) == 0 then
    return vim.api.nvim_echo({ { value.title .. ': ' .. message } }, false, {})
  end
  vim.api.nvim_echo({ { message } }, false, {
    id = token,
    kind = 'progress',
    source = 'tiller',
    title = value.title,
    percent = is_over and 100 or value.percentage,
    status = is_over and 'success' or 'running',
  })
end

return M
