-- Completions as ghost text, on Neovim's own inline completion.

local M = {}

local ACCEPT_KEY = '<C-l>'

--- The cursor's line when each pending request was sent, and for the latest that was answered.
---@alias tiller.Line { row: integer, text: string }
local asked = {} ---@type table<integer, tiller.Line>
local answered ---@type tiller.Line?

---@return tiller.Line
local function cursor_line()
  return { row = vim.fn.line('.') - 1, text = vim.api.nvim_get_current_line() }
end

---@param args vim.api.keyset.create_autocmd.callback_args
function M.LspAttach(args)
  if vim.g.tiller_ghost_text == false then
    return
  end
  vim.lsp.inline_completion.enable(true, { bufnr = args.buf })
  vim.api.nvim_buf_call(args.buf, function()
    local plug = '<Plug>(tiller-accept)'
    if vim.fn.maparg(ACCEPT_KEY, 'i') == '' and vim.fn.hasmapto(plug, 'i') == 0 then
      vim.keymap.set('i', ACCEPT_KEY, plug, { buffer = args.buf })
    end
  end)
end

---@param args vim.api.keyset.create_autocmd.callback_args
function M.LspRequest(args)
  local id, request = args.data.request_id, args.data.request
  if request.method == 'textDocument/inlineCompletion' then
    answered = request.type == 'complete' and asked[id] or answered
    asked[id] = request.type == 'pending' and cursor_line() or nil
  end
end

--- Has Neovim ask again, now that the server has a better completion.
---@param place lsp.TextDocumentPositionParams
function M.refresh(_, place)
  local cursor = vim.lsp.util.make_position_params(0, 'utf-16')
  if vim.fn.mode() == 'i' and vim.deep_equal(place, cursor) then
    vim.api.nvim_exec_autocmds('CursorMovedI', { buffer = 0, modeline = false })
  end
end

--- Neovim keeps showing an item while the user types, and would replace the range that it had
--- then. This gives the range that leads to the line that Lean checked, if there still is one.
---@param item vim.lsp.inline_completion.Item
---@return vim.lsp.inline_completion.Item?
local function up_to_date(item)
  if vim.lsp.get_client_by_id(item.client_id).name ~= 'tiller' then
    return item
  end
  local now, row, first, _, last = cursor_line(), item.range:to_extmark()
  if not answered or answered.row ~= row or now.row ~= row then
    return nil
  end
  local head, tail = answered.text:sub(1, first), answered.text:sub(last + 1)
  local typed = now.text:sub(first + 1, vim.fn.col('.') - 1)
  local fits = #now.text >= #head + #tail
    and vim.startswith(now.text, head)
    and vim.endswith(now.text, tail)
    and vim.startswith(item.insert_text, typed)
  item.range = vim.range.extmark(0, row, first, row, #now.text - #tail)
  return fits and item or nil
end

--- Accepts the ghost text. False if there is none.
---@return boolean
function M.accept()
  return vim.lsp.inline_completion.get({ on_accept = up_to_date })
end

return M
