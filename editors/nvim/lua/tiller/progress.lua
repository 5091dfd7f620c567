-- Shows the server's progress in the message area.

local M = {}

---@param args vim.api.keyset.create_autocmd.callback_args
function M.LspProgress(args)
  local token, value = args.data.params.token, args.data.params.value
  local is_over = value.kind == 'end'
  -- A longer message would wait for Enter.
  local room = math.max(0, vim.v.echospace - #value.title - 2)
  local message = vim.fn.strcharpart(is_over and 'ended' or value.message or '', 0, room)
  vim.api.nvim_echo({ { message } }, false, {
    id = token,
    kind = 'progress',
    source = 'tiller',
    title = value.title,
    status = is_over and 'success' or 'running',
  })
end

return M
