if vim.g.loaded_tiller then
  return
end
vim.g.loaded_tiller = true

if vim.fn.has('nvim-0.12') == 0 then
  vim.notify('tiller needs Neovim 0.12 or later', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Tiller', function(call)
  require('tiller').run(call.args)
end, {
  desc = 'Prove the goal at the cursor, or set tiller up',
  nargs = 1,
  complete = function(typed)
    return require('tiller').subcommands(typed)
  end,
})

vim.keymap.set('i', '<Plug>(tiller-accept)', function()
  require('tiller').accept()
end, { desc = 'Accept the ghost text' })

-- Not `on_attach`, which would displace that of a user's `vim.lsp.config('*', …)`.
local group = vim.api.nvim_create_augroup('tiller', {})
for event, module in pairs({
  LspAttach = 'ghost_text',
  LspRequest = 'ghost_text',
  LspProgress = 'progress',
}) do
  vim.api.nvim_create_autocmd(event, {
    group = group,
    callback = function(args)
      local client = vim.lsp.get_client_by_id(args.data.client_id)
      if client and client.name == 'tiller' then
        require('tiller.' .. module)[event](args)
      end
    end,
  })
end

vim.lsp.enable('tiller')
