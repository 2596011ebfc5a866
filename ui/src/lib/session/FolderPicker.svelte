<script lang="ts">
  import type { Machine } from '../machine/machine.svelte'
  import FolderSheet from './FolderSheet.svelte'

  interface Props {
    machine: Machine
    open: boolean
    start?: string
    /** Also offers to clone a repository. */
    cloneable?: boolean
    onpick: (path: string) => unknown
    onclose: () => void
  }

  const { open, ...rest }: Props = $props()
</script>

{#if open}<FolderSheet {...rest} />{/if}
