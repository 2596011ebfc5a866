<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte'
  import Button, { type ButtonProps } from './Button.svelte'

  const { label, variant = 'ghost', ...rest }: ButtonProps & { icon: LucideIcon; label: string } = $props()
</script>

<Button {variant} aria-label={label} title={label} {...rest} />
